import { expect, it } from 'vitest'
import { stateOf } from './pod-state.ts'

const main = (state, phase = 'Running') => ({ status: { phase, containerStatuses: [{ name: 'sandbox', state }] } })
const kit = (state) => ({ status: { phase: 'Pending', initContainerStatuses: [{ name: 'kit', state }] } })
const condition = (type, status, reason) => ({ type, status, reason, message: 'The words.' })

it.each([
  ['SANDBOX_TAKEN', 'its pod was deleted', undefined],
  ['SANDBOX_TAKEN', 'its pod was deleted', { ...main({ running: {} }), metadata: { deletionTimestamp: new Date() } }],
  [
    'SANDBOX_TAKEN',
    'Evicted: Low on disk',
    { status: { phase: 'Failed', reason: 'Evicted', message: 'Low on disk.' } },
  ],
  [
    'SANDBOX_TAKEN',
    'DeletionByTaintManager: The words.',
    { status: { phase: 'Running', conditions: [condition('DisruptionTarget', 'True', 'DeletionByTaintManager')] } },
  ],
  ['SANDBOX_TAKEN', 'its node ended', main({ terminated: { exitCode: 255, reason: 'Unknown' } }, 'Failed')],
  ['SANDBOX_LOST', 'memory limit', main({ terminated: { exitCode: 137, reason: 'OOMKilled' } }, 'Failed')],
  ['SANDBOX_LOST', 'kit exited with 1: No room', kit({ terminated: { exitCode: 1, message: 'No room\n' } })],
  ['SANDBOX_LOST', 'suspended its supervisor', main({ terminated: { exitCode: 119 } }, 'Failed')],
  ['SANDBOX_LOST', 'could not start', main({ waiting: { reason: 'CreateContainerConfigError' } }, 'Pending')],
  ['PULL_FAILED', 'ErrImagePull: denied', kit({ waiting: { reason: 'ErrImagePull', message: 'denied' } })],
])('gives %s for "%s"', (code, words, pod) => {
  expect(stateOf(pod)).toMatchObject({ is: 'over', error: { code, message: expect.stringContaining(words) } })
})

it.each([
  [{ status: { conditions: [condition('PodScheduled', 'False', 'Unschedulable')] } }, 'Unschedulable: The words'],
  [kit({ waiting: { reason: 'ErrImagePull', message: 'pull QPS exceeded' } }), 'ErrImagePull: pull QPS exceeded'],
  [kit({ waiting: { reason: 'ErrImagePull', message: '502 Bad Gateway' } }), 'ErrImagePull: 502 Bad Gateway'],
  [
    kit({ waiting: { reason: 'ImagePullBackOff', message: 'Back-off pulling image "a"' } }),
    'ImagePullBackOff: Back-off pulling image "a"',
  ],
  [kit({ terminated: { exitCode: 0 } }), undefined],
])('goes on waiting for pod %#', (pod, why) => {
  expect(stateOf(pod)).toEqual({ is: 'pending', why })
})
