/**
 * The types that many modules name. The type checker takes those of a file without imports and exports as global.
 * @typedef {import('./model/model.js').Model} Model
 * @typedef {import('./shell/state.js').State} State
 * @typedef {import('./shell/dom.js').Child} Child
 * @typedef {import('./shell/main.js').View} View
 * @typedef {import('./shell/main.js').Draw} Draw
 * @typedef {import('./model/fields.js').Finding} Finding
 * @typedef {import('./model/slices.js').Slices} Slices
 * @typedef {import('./timeline/frame.js').Frame} Frame
 * @typedef {import('./timeline/data.js').Span} Span
 * @typedef {import('./timeline/data.js').Timeline} Timeline
 * @typedef {import('./messages/flows.js').Traffic} Traffic
 * @typedef {import('./diff/change.js').Comparison} Comparison
 */
