import type { DialectName } from '../wire/chat.ts'

const ROUTE = /(\/chat\/completions|\/responses|\/messages|\/models(\/[^/]+:\w+)?)$/
const ROUTES = { chat: '/chat/completions', responses: '/responses', messages: '/messages' }
const DEPLOYMENT = /\/deployments\/[^/]+$/

/**
 * Where a call goes. The version is added unless the path has one, as `/v1beta/openai` and `/paas/v4` do, names the
 * route already, or is one of Azure's, which are versioned by the query.
 */
export function endpointOf(base: string, protocol: DialectName, model: string, stream: boolean): URL {
  const url = new URL(base)
  const given = url.pathname.replace(/\/+$/, '')
  const path = given.replace(ROUTE, '')
  const isWhole = path !== given || /\/v\d[^/]*(\/|$)/.test(path) || /\/openai\/deployments\//.test(path)
  if (protocol === 'gemini') {
    const name = encodeURIComponent(model.replace(/^models\//, '')).replaceAll('%2F', '/')
    url.pathname = `${path}${isWhole ? '' : '/v1beta'}/models/${name}:${stream ? 'streamG' : 'g'}enerateContent`
    if (stream) url.searchParams.set('alt', 'sse')
  } else {
    // Azure serves Responses beside its deployments, with the deployment as the model.
    const root = protocol === 'responses' ? path.replace(DEPLOYMENT, '') : path
    const isVersioned = isWhole || (path.endsWith('/openai') && url.searchParams.has('api-version'))
    url.pathname = `${root}${isVersioned ? '' : '/v1'}${ROUTES[protocol]}`
  }
  return url
}
