import { afterAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { callTool } from '../support/delegate.ts'
import { RUNNER, script } from '../support/forges/fleet.ts'
import { startFleet } from '../support/project.ts'
import { bash } from '../support/provider.ts'
import { gate } from '../support/until.ts'

const FINDING = { file: 'answer', line: 1, message: 'It is hard-coded.' }
const approve = callTool('review', { verdict: 'approve' })
const object = callTool('review', { verdict: 'request_changes', findings: [FINDING] })
const reviewer = (name, line) => ({
  name,
  harness: 'command',
  command: ['sh', '-c', `cat > /dev/null; ${line}`],
})

const profiles = [
  RUNNER,
  reviewer('fair', `touch scratch; if grep -q 42 answer; then ${object}; else ${approve}; fi`),
  reviewer('mute', 'echo It looks good to me.'),
]
const fleet = await startFleet({ config: { profiles } })
const { api, provider, repo } = fleet
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  expect(differences).toEqual([])
})

const stubborn = { id: 'work', profile: 'runner', prompt: script('echo 42 > answer') }

describe('an independent review', () => {
  it("has the task and the diff but not the author's conversation, which gets its findings", async () => {
    const seen = { author: [], reviewer: [] }
    provider.script = (request) => {
      const text = JSON.stringify(request.body)
      const isReview = text.includes('oxfleet_review')
      seen[isReview ? 'reviewer' : 'author'].push(text)
      if (!isReview) {
        const replies = [
          bash('echo 42 > answer # private thought'),
          { text: 'Done.' },
          bash('expr 6 \\* 8 > answer'),
        ]
        return replies[seen.author.length - 1] ?? { text: 'It is worked out now.' }
      }
      const answer = text.includes('+42')
        ? { verdict: 'request_changes', findings: [FINDING] }
        : { verdict: 'approve' }
      return (
        [bash('cat answer'), { calls: [['oxfleet_review', answer]] }][request.turn - 1] ?? {
          text: 'Reviewed.',
        }
      )
    }
    const tasks = [{ id: 'work', prompt: 'Work out the answer.', validate: ['test -s answer'] }]
    const { dispatch, child, children } = await api.run({ review: true, tasks })

    expect(child.result).toMatchObject({
      concerns: [],
      review: { verdict: 'approved', childId: children[2].id },
    })
    expect([
      dispatch.state,
      repo.read(child, 'answer'),
      repo.branches(dispatch.id.slice(0, 8)).length,
    ]).toEqual(['completed', '48', 1])
    expect(seen.reviewer[0]).toContain('Work out the answer.')
    expect(seen.reviewer.join()).not.toContain('private thought')
    expect(seen.author[2]).toMatch(/private thought.*answer:1: It is hard-coded/)
    const { costUsd, unproductive } = dispatch.usage
    const reviewed = children.slice(1).reduce((sum, { usage }) => sum + usage.costUsd, 0)
    expect(reviewed).toBeGreaterThan(0)
    expect(unproductive.review.costUsd).toBeCloseTo(reviewed, 9)
    expect(costUsd).toBeCloseTo(provider.billUsd, 9)
  })

  it('goes back twice, and what is still open becomes a concern', async () => {
    const { child, children } = await api.run({
      review: { profile: 'fair' },
      validate: ['true'],
      tasks: [stubborn],
    })
    expect([child.state, child.attempt, children.length]).toEqual(['completed', 3, 4])
    expect(child.result.concerns).toEqual([
      {
        code: 'review_findings',
        message: expect.stringContaining('answer:1: It is hard-coded.'),
        files: ['answer'],
      },
    ])
    expect(repo.files(child)).not.toContain('scratch')
  })

  it('that gives no answer is no approval', async () => {
    const { child, dispatch } = await api.run({
      review: { profile: 'mute' },
      validate: ['true'],
      tasks: [stubborn],
    })
    expect(child.result).toMatchObject({
      review: { verdict: 'no_answer' },
      concerns: [{ code: 'not_reviewed' }],
    })
    expect(dispatch.state).toBe('completed')
  })

  it('is made anew after a cancel and a resume, and the work is not', async () => {
    const slow = gate()
    provider.script = ({ turn }) =>
      slow.opened.then(() =>
        turn === 1 ? { calls: [['oxfleet_review', { verdict: 'approve' }]] } : { text: 'Fine.' },
      )
    const { id } = await api.dispatch({ review: true, tasks: [sh('work', 'echo once >> log.txt')] })
    await api.childrenWhen(
      id,
      ([author, review]) => author.phase === 'needs-review' && review?.state === 'running',
    )
    await api.post(`/chat/dispatches/${id}/cancel`, {})
    expect((await api.finished(id)).children.map(({ state }) => state)).toEqual(['cancelled', 'cancelled'])
    slow.open()
    const { child } = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
    expect([child.result.review.verdict, repo.read(child, 'log.txt')]).toEqual(['approved', 'once'])
  })

  it('is refused with a profile that does not exist', async () => {
    const { body } = await api.tryDispatch({ review: { profile: 'fiar' }, tasks: [stubborn] })
    expect(JSON.stringify(body)).toMatch(/review.profile.*there is no profile/)
  })
})
