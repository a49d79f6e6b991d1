// Sends one document's outbox to the server, in order, until it is empty.

/** @import { Edit, Payload } from "./types.js" */
/** @import { Reply } from "./api.js" */
/** @import { Outbox, Parcel } from "./outbox.js" */
import { explain, request, staying } from "./api.js";
import { BATCH, haveSameVersions } from "./outbox.js";

const RETRY_MS = [500, 1000, 2000, 4000, 8000];

/** @typedef {(edit: Edit, reason: string, parcel: Parcel) => void} OnRefused */

/**
 * Sends the oldest parcels once, and drops those that the server confirmed or refused.
 * @param {Outbox} outbox
 * @param {OnRefused} onRefused
 * @returns {Promise<{reply: Reply, saved: Parcel[], failed: boolean}>}
 */
export async function sendBatch(outbox, onRefused, most = BATCH) {
  let count = 0;
  const parcels = outbox.parcels.filter(({ edits }, n) => (count += edits.length) <= most || !n);
  const edits = parcels.flatMap(({ edits }) => edits);
  const reply = await request(outbox.url, { edits });
  // The next page may have been made before these edits arrived, and nobody would read a refusal
  // on this one. Left in storage, they are sent again from there.
  await staying();
  const saved = reply.status === 200 && Number.isInteger(reply.body?.revision);
  // A body that cannot be read names no edit. In ever smaller batches, the bad one shows itself.
  const isUnreadable = reply.status === 413 || (reply.status === 400 && !!reply.body?.detail);
  if (isUnreadable && parcels.length > 1) return sendBatch(outbox, onRefused, edits.length / 2);
  const named = reply.status === 422 && edits.find(({ key }) => key === reply.body?.key);
  const edit = isUnreadable ? edits[0] : named;
  const refused = edit && parcels.find(({ edits }) => edits.includes(edit));
  if (saved) outbox.remove(parcels);
  if (refused) {
    outbox.remove([refused]);
    onRefused(edit, explain(reply), refused);
  }
  return { reply, saved: saved ? parcels : [], failed: !saved && !refused };
}

/**
 * @typedef {object} Merge Edits that landed on others, which their maker had not seen.
 * @property {Edit[]} edits
 * @property {number} since The last revision that their maker had seen.
 *
 * @typedef {object} SyncEvents
 * @property {() => void} onProgress
 * @property {(edits: Edit[]) => void} onAdopted Another tab has made these.
 * @property {(payload: Payload) => void} onState What the server holds.
 * @property {OnRefused} onRefused
 * @property {(state: {finished: boolean, expired: boolean}) => void} onSaved
 * @property {(merge: Merge) => Promise<void>} onMerged
 */

export class Sync {
  /** The last request, if it failed. @type {Reply | null} */
  failure = null;
  #outbox;
  #stateUrl;
  #opened;
  #events;
  #wantsState = false;
  /** @type {Merge | null} */
  #merge = null;
  /** @type {Promise<void> | null} */
  #running = null;
  #stopWaiting = () => {};
  #closing = new AbortController();

  /**
   * @param {Outbox} outbox
   * @param {string} stateUrl
   * @param {Payload} opened
   * @param {SyncEvents} events
   */
  constructor(outbox, stateUrl, opened, events) {
    this.#outbox = outbox;
    this.#stateUrl = stateUrl;
    /** How many edits the server is known to hold. */
    this.revision = opened.revision;
    /**
     * Whether the page may differ from the server by more than the outbox. That is so of edits
     * shown on another state than they were made on: the server may find a span already there.
     */
    this.isBehind = outbox.size > 0;
    this.#opened = opened;
    this.#events = events;
    const { signal } = this.#closing;
    addEventListener("online", () => this.#stopWaiting(), { signal });
    // The person may be back from another browser. If the server is away, that is no failure.
    addEventListener("focus", () => this.#askForState(), { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && this.refresh(), { signal });
    addEventListener("storage", ({ key }) => key && outbox.isFromOtherTab(key) && this.refresh(), {
      signal,
    });
  }

  close() {
    this.#closing.abort();
  }

  /** Resolves when the server has answered for every edit, however long that takes. */
  flush() {
    this.#stopWaiting();
    return (this.#running ??= this.#run());
  }

  /** As `flush`, and then reads the document again. */
  refresh() {
    this.isBehind = true;
    return this.#askForState();
  }

  #askForState() {
    this.#wantsState = true;
    return this.flush();
  }

  // One request at a time, so a state that arrives holds every edit that has left the outbox.
  async #run() {
    await Promise.resolve(); // Lets `flush` note that this is running before it can end.
    let failures = 0;
    try {
      while (!this.#closing.signal.aborted) {
        this.#adopt();
        if (!this.#outbox.size && !this.isBehind && !this.#wantsState) break;
        // Made first, because the network may come back while a request is still failing.
        const woken = new Promise((resolve) => (this.#stopWaiting = () => resolve(undefined)));
        this.failure = await (this.#outbox.size ? this.#send() : this.#fetchState());
        this.#events.onProgress();
        failures = this.failure ? failures + 1 : 0;
        if (!failures) continue;
        setTimeout(this.#stopWaiting, RETRY_MS[Math.min(failures, RETRY_MS.length) - 1]);
        await woken;
      }
    } finally {
      this.#running = null;
    }
  }

  #adopt() {
    const edits = this.#outbox.adopt();
    if (!edits.length) return;
    this.isBehind = true;
    this.#events.onAdopted(edits);
    this.#events.onProgress();
  }

  async #send() {
    const { reply, saved, failed } = await sendBatch(this.#outbox, this.#events.onRefused);
    if (failed) return reply;
    const edits = saved.flatMap(({ edits }) => edits);
    const { revision } = reply.body ?? {};
    if (edits.length) {
      const since = saved[0].after ?? this.revision;
      if (revision > since + edits.length)
        (this.#merge ??= { since, edits: [] }).edits.push(...edits);
      this.revision += edits.length;
      this.#events.onSaved(reply.body);
    }
    const isExpected =
      revision === this.revision &&
      [reply.body, ...edits].every((one) => haveSameVersions(one, this.#opened));
    if (!isExpected) this.isBehind = true;
    return null;
  }

  async #fetchState() {
    this.#wantsState = false;
    const reply = await request(this.#stateUrl);
    // Another document may be on show by now.
    if (this.#closing.signal.aborted) return null;
    if (reply.status !== 200 || !reply.body) return this.isBehind ? reply : null;
    this.isBehind = this.#outbox.size > 0 || (this.isBehind && this.#wantsState);
    this.#events.onState(reply.body);
    this.revision = reply.body.revision;
    const merge = this.#merge;
    this.#merge = null;
    if (merge) {
      this.#events.onProgress();
      await this.#events.onMerged(merge);
    }
    return null;
  }
}
