// The shapes of analysis/adjudication, as the server sends them.

/** @import { Comment, Payload, Relation, Span } from "../types.js" */

/**
 * @typedef {string | number} Node A site's name, or a token's index.
 * @typedef {Omit<Relation, "id">} Link A relation between nodes.
 *
 * @typedef {object} Content What someone has at a place. A span's id is its site.
 * @property {string[]} [labels]
 * @property {Span[]} [spans]
 * @property {Link[]} [relations]
 * @property {string[]} [chain] The group of mentions that leads the chain.
 * @property {Span[]} [ends] The spans that its relations join.
 *
 * @typedef {Content & {people: string[], objection?: string, lacks?: string[]}} Version
 *
 * @typedef {object} Difference
 * @property {string} id
 * @property {string} layer
 * @property {Node[]} place
 * @property {number} start
 * @property {number} end
 * @property {Version[]} versions
 * @property {number | null} held The version that gold had when this was sent.
 * @property {number | null} confidence An aggregation's, in what gold had.
 *
 * @typedef {object} Person
 * @property {string} name
 * @property {boolean} member
 * @property {boolean} sent_back
 * @property {Comment[]} comments
 *
 * @typedef {object} Comparison
 * @property {string[]} layers
 * @property {string[]} finished The layers that gold has finished.
 * @property {boolean} merged
 * @property {string | null} open_by Another curator who has the document open.
 * @property {Person[]} people
 * @property {Record<string, Record<string, Span[]>>} sites
 * @property {Record<string, string[][]>} groups
 * @property {Difference[]} differences In the order in which to take them.
 *
 * @typedef {Payload & {adjudication: Comparison}} Case
 */

export {};
