import { withCandidates } from '../formats/contracts/candidate/tools.ts'
import { otBenchFiles } from '../formats/ot-bench/format.ts'
import { tomoLabsFolders } from '../formats/tomo-labs/format.ts'
import { withTomoLabsTools } from '../formats/tomo-labs/tools.ts'
import { discoverScenarios, type ImportModule, type ScenarioFormat } from '../scenario/discover.ts'
import type { Scenario } from '../scenario/scenario.ts'
import type { Settings } from '../settings/settings.ts'
import { type Catalog, discoverTools, type ToolFormat } from '../tool/discover.ts'

const SCENARIO_FORMATS: readonly ScenarioFormat[] = [otBenchFiles, tomoLabsFolders]
const TOOL_FORMATS: readonly ToolFormat[] = [withTomoLabsTools, withCandidates]

export function findScenarios(settings: Settings, importModule: ImportModule): Promise<Scenario[]> {
  return discoverScenarios(settings, { importModule, formats: SCENARIO_FORMATS })
}

export function findTools(settings: Settings): Promise<Catalog> {
  return discoverTools(settings, TOOL_FORMATS)
}
