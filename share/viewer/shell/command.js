/* The commands that the report advises. They keep the options that decide what its figures are of. */
import {element} from './dom.js';
import {secondsText} from './format.js';

/** @param {string} word */
function shellWord(word) {
    return /^[\w=:.@+-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`;
}

/**
 * A report of a predicted run keeps its own changes, which the gains start from.
 * @param {Model} model
 * @param {{changes?: string[], during?: string}} wanted
 */
export function patanCommand({fields}, {changes = [], during = fields.during?.argument}) {
    const words = ['patan', 'TRACE', ...fields.only_region ? ['--region', fields.only_region] : [],
        ...during ? ['--during', during] : [],
        ...[...fields.what_if?.changes ?? [], ...new Set(changes)].flatMap(change => ['--what-if', change])];
    return element('code', {}, words.map(shellWord).join(' '));
}

/**
 * How to analyse only the time in view, unless that is all or nothing. The axes of a predicted run do not have the
 * recorded times, which the option takes.
 * @param {Model} model
 * @param {{from: number | null, until: number | null}} view In seconds.
 */
export function adviseDuring(model, view) {
    const {timeline, what_if: whatIf} = model.fields;
    if (!timeline || whatIf)
        return null;
    const first = timeline.from / 1e9, last = timeline.until / 1e9;
    const from = Math.max(view.from ?? first, first), until = Math.min(view.until ?? last, last);
    if (from >= until || (from === first && until === last))
        return null;
    const during = [from, until].map(time => secondsText(time, until - from)).join('-');
    return element('span', {class: 'during'}, 'To analyse only this time: ', patanCommand(model, {during}));
}
