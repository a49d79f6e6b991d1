// The shapes that the editor's modules share. Offsets are code points, end exclusive.

/** @typedef {[start: number, end: number]} Extent */
/** @typedef {"made" | "accepted" | "corrected"} Origin */

/**
 * @typedef {object} Label
 * @property {string} name
 * @property {string} description
 * @property {string} example
 * @property {string} colour
 * @property {string} key
 * @property {string[]} sources
 * @property {string[]} targets
 * @property {boolean} symmetric
 */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {"token" | "span" | "relation" | "chain" | "document"} kind
 * @property {Map<string, Label>} labels
 * @property {string} description
 * @property {string} joins
 * @property {"character" | "token" | "sentence"} unit
 * @property {boolean} free_text
 * @property {boolean} multiple
 * @property {"nominal" | "ordinal" | "interval" | "ratio"} scale
 */

/**
 * A layer as the server sends it, with defaults left out.
 * @typedef {Pick<Layer, "name" | "kind"> & Partial<Omit<Layer, "labels">>
 *   & {labels?: (string | Partial<Label> & {name: string})[]}} PublicLayer
 */

/**
 * @typedef {{id: string, label: string, attributes?: object, confidence?: number, origin?: Origin}} Stored
 * @typedef {Stored & {start: number, end: number, fragments?: Extent[]}} Span
 * @typedef {Stored & {source: string | number, target: string | number}} Relation
 */

/**
 * @typedef {object} AnnotationSet
 * @property {string} author
 * @property {boolean} finished
 * @property {Record<string, (string | null)[]>} [tags]
 * @property {Record<string, Span[]>} [spans]
 * @property {Record<string, Relation[]>} [relations]
 * @property {Record<string, string[]>} [labels]
 */

/**
 * @typedef {object} Payload
 * @property {number} id
 * @property {string} name
 * @property {number} project
 * @property {string} text
 * @property {Extent[]} tokens
 * @property {Extent[]} sentences
 * @property {string[] | null} forms
 * @property {PublicLayer[]} layers
 * @property {string} author
 * @property {number} revision
 * @property {AnnotationSet[]} annotations
 * @property {AnnotationSet[]} suggestions
 * @property {Record<string, string[]>} rejected
 * @property {{finished: number, left: number}} progress
 */

/**
 * A change is an edit that has no key yet. Undo and redo send one change under several keys.
 * @typedef {{layer: string, origin?: Origin} & (
 *   | {op: "add"} & (Span | Relation)
 *   | {op: "update", id: string, label: string}
 *   | {op: "delete", id: string}
 *   | {op: "reject", id: string}
 *   | {op: "tag", tags: [number, string | null][]}
 *   | {op: "label", labels: string[]}
 * )} Change
 * @typedef {Change & {key: string}} Edit
 */

/**
 * A mark is a span or a relation as it is shown: the person's own, or a suggestion.
 * @typedef {object} Shown
 * @property {string} key Unique in the document.
 * @property {string} id For a suggestion, the id that rejects it.
 * @property {string} layer
 * @property {string} label
 * @property {number} start
 * @property {number} end
 * @property {string} model Who suggests it. Empty for the person's own.
 * @property {number} [confidence]
 * @property {object} [attributes]
 *
 * @typedef {Shown & {kind: "span", fragments?: Extent[]}} SpanMark
 * @typedef {{kind: "token", key: string, id: number, start: number, end: number}} TokenEnd
 * @typedef {SpanMark | TokenEnd} End
 * @typedef {Shown & {kind: "relation", source: End, target: End}} RelationMark
 * @typedef {SpanMark | RelationMark} Mark
 */

/**
 * A line of text on screen, in pixels from the corner of its block.
 * @typedef {object} Line
 * @property {number} top
 * @property {number} bottom
 * @property {number} left
 * @property {number} right
 * @property {boolean} rtl
 * @property {number} above The room that arcs need.
 * @property {number} below The room that tags and lanes need.
 *
 * @typedef {{line: Line, left: number, right: number}} Run An unbroken stretch of one line.
 */

export {};
