import { loadSettings, type Settings, type SettingsInput } from '../settings/settings.ts'

/** The settings that a Vitest run in this folder would have, with the command's flags on top. */
export async function cliSettings(flags: SettingsInput['flags'] = {}): Promise<Settings> {
  return loadSettings({ cwd: process.cwd(), flags })
}
