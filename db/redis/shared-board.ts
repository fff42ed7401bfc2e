import { Redis } from 'ioredis'
import { z } from 'zod'
import { parseJson } from '../../shared/contracts/parse.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { type Board, board, emptyBoard } from '../../shared/lanes/board.ts'
import type { Log } from '../../shared/runtime/log.ts'

/** Stores the board unless Redis has a later one, which it then returns. After a flush, any writer's copy is later. */
const SWAP = `
local time = redis.call('time')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local version = tonumber(redis.call('hget', KEYS[1], 'version')) or 0
if version > tonumber(ARGV[1]) then return {now, version, redis.call('hget', KEYS[1], 'board')} end
redis.call('hset', KEYS[1], 'version', ARGV[1] + 1, 'board', ARGV[2])
return {now, ARGV[1] + 1}`

const swapped = z.tuple([z.number(), z.number(), z.string().optional()])

const TIMEOUT_MS = 1000
/** How long to manage without a Redis that has failed, before asking it again. */
const ALONE_MS = 2000

/** It is only what has been learnt, so one that cannot be read is learnt again. */
const parseBoard = (text: string | null): Board => board.safeParse(parseJson(text ?? '')).data ?? emptyBoard()

/**
 * The lanes' board, which all API instances change by compare-and-swap. That keeps the rules in TypeScript, and
 * gives each instance a copy with which to go on while Redis is away, and to fill it again.
 */
export class SharedBoard {
  readonly #redis: Redis
  readonly #key: string
  readonly #log: Log
  #board = emptyBoard()
  #version = 0
  #clockOffsetMs = 0
  #aloneUntil = 0

  static async open(url: string, prefix: string, log: Log): Promise<SharedBoard> {
    const redis = new Redis(url, {
      lazyConnect: true,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      retryStrategy: () => 250,
    })
    // It connects again by itself, and each command says when it fails.
    await redis
      .on('error', () => {})
      .connect()
      .catch(() => {})
    return new SharedBoard(redis, `${prefix}:lanes`, log)
  }

  private constructor(redis: Redis, key: string, log: Log) {
    this.#redis = redis
    this.#key = key
    this.#log = log
  }

  /** By Redis's clock, so that instances on different machines agree. */
  now(): number {
    return Date.now() + this.#clockOffsetMs
  }

  /** A copy to look at. It never rejects. */
  read(): Promise<Board> {
    return this.#redis.hget(this.#key, 'board').then(parseBoard, () => structuredClone(this.#board))
  }

  /** Runs `change` on the latest board, again if another instance was quicker. One call at a time; it never rejects. */
  async update<T>(change: (board: Board, now: number) => T): Promise<T> {
    for (;;) {
      const result = change(this.#board, this.now())
      const later = Date.now() < this.#aloneUntil ? undefined : await this.#swap()
      if (later === undefined) return result
      this.#board = parseBoard(later)
    }
  }

  close(): void {
    this.#redis.disconnect()
  }

  async #swap(): Promise<string | undefined> {
    const sentAt = this.now()
    try {
      const reply = await this.#redis.eval(SWAP, 1, this.#key, this.#version, JSON.stringify(this.#board))
      const [time, version, later] = swapped.parse(reply)
      this.#clockOffsetMs += time - Math.min(Math.max(time, sentAt), this.now())
      this.#version = version
      return later
    } catch (error) {
      this.#log.warn({ cause: messageOf(error) }, 'Redis is away, so this instance counts the lanes alone')
      this.#aloneUntil = Date.now() + ALONE_MS
      return undefined
    }
  }
}
