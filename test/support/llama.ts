import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { findOnPath } from '../../cli/services/executables.ts'
import { startProcess } from './processes.ts'
import { until } from './until.ts'

export const llamaPath = process.env.LLAMA_SERVER || (await findOnPath('llama-server', process.env))

// The GGUF format: github.com/ggml-org/ggml/blob/master/docs/gguf.md
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9]
const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6]
const [WIDTH, ALIGNMENT] = [32, 32]
const LETTERS = [...'▁abcdefghijklmnopqrstuvwxyz']

const bytesOf = (array) => Buffer.from(array.buffer)
const u32 = (n) => bytesOf(Uint32Array.of(n))
const u64 = (n) => bytesOf(BigUint64Array.of(BigInt(n)))
const text = (words) => Buffer.concat([u64(Buffer.byteLength(words)), Buffer.from(words)])
const ENCODERS = {
  [UINT32]: u32,
  [INT32]: u32,
  [FLOAT32]: (n) => bytesOf(Float32Array.of(n)),
  [STRING]: text,
}

function encodeSetting([key, [type, value]]) {
  const head = Array.isArray(value) ? [u32(ARRAY), u32(type), u64(value.length)] : [u32(type)]
  return Buffer.concat([text(key), ...head, ...[value].flat().map((each) => ENCODERS[type](each))])
}

/** A llama of one block with arbitrary weights, which writes letters and never ends its reply. */
function makeModel() {
  const vocabulary = [
    ['<unk>', UNKNOWN],
    ['<s>', CONTROL],
    ['</s>', CONTROL],
    ...Array.from({ length: 256 }, (_, n) => [`<0x${n.toString(16).toUpperCase().padStart(2, '0')}>`, BYTE]),
    // Pairs halve the tokens of a prompt, which makes reading it four times as fast.
    ...['', ...LETTERS].flatMap((first) => LETTERS.map((letter) => [first + letter, NORMAL])),
  ]
  const settings = Object.entries({
    'general.architecture': [STRING, 'llama'],
    'llama.context_length': [UINT32, 65_536],
    'llama.embedding_length': [UINT32, WIDTH],
    'llama.block_count': [UINT32, 1],
    'llama.feed_forward_length': [UINT32, WIDTH],
    'llama.attention.head_count': [UINT32, 1],
    'llama.attention.layer_norm_rms_epsilon': [FLOAT32, 1e-5],
    'tokenizer.ggml.model': [STRING, 'llama'],
    'tokenizer.ggml.tokens': [STRING, vocabulary.map(([token]) => token)],
    'tokenizer.ggml.scores': [FLOAT32, vocabulary.map(() => 0)],
    'tokenizer.ggml.token_type': [INT32, vocabulary.map(([, type]) => type)],
  })
  const arbitrary = (n) => Math.sin(n * n)
  const squares = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down']
  const tensors = [
    ['token_embd', [WIDTH, vocabulary.length], arbitrary],
    [
      'output',
      [WIDTH, vocabulary.length],
      (n) => (vocabulary[Math.floor(n / WIDTH)][1] === NORMAL ? 3 * arbitrary(n + 1) : 0),
    ],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, [WIDTH], () => 1]),
    ...squares.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], (n) => arbitrary(n) / WIDTH]),
  ]
  const data = tensors.map(([, shape, weight]) =>
    bytesOf(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, n) => weight(n))),
  )
  const offsetOf = (index) => data.slice(0, index).reduce((sum, { length }) => sum + length, 0)
  const head = Buffer.concat([
    ...[Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(settings.length)],
    ...settings.map(encodeSetting),
    ...tensors.flatMap(([name, shape], n) => [
      text(`${name}.weight`),
      u32(shape.length),
      ...shape.map(u64),
      u32(0),
      u64(offsetOf(n)),
    ]),
  ])
  return Buffer.concat([head, Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT), ...data])
}

/** A real llama.cpp server, whose replies are cut off after 16 tokens. */
export async function startLlama(folder, contextTokens) {
  await writeFile(join(folder, 'tiny.gguf'), makeModel())
  const flags = `-m tiny.gguf --host 127.0.0.1 --port 0 --jinja --chat-template chatml -c ${contextTokens} -np 1 -t 1 -n 16 --offline`
  const server = startProcess([llamaPath, ...flags.split(' ')], { cwd: folder, env: { HOME: folder } })
  const findUrl = () => /listening on (http:\S+)/.exec(server.stderr + server.stdout)?.[1]
  await until(() => server.hasEnded || findUrl())
  if (!findUrl()) throw new Error(`llama-server did not start:\n${server.stderr}`)
  return { baseUrl: `${findUrl()}/v1`, stop: server.stop }
}
