import {element} from './dom.js';

/**
 * A row of buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} choices Captions by value.
 * @param {(value: string) => void} onChoose
 */
export function createSwitch(label, choices, onChoose) {
    const buttons = Object.entries(choices).map(([value, caption]) =>
        element('button', {value, onclick: () => onChoose(value)}, caption));
    return {
        root: element('div', {class: 'switch', role: 'group', 'aria-label': label}, ...buttons),
        /** @param {string} value */
        select(value) {
            buttons.forEach(button => button.setAttribute('aria-pressed', String(button.value === value)));
        },
    };
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function card(title, ...content) {
    return element('section', {class: 'card'}, element('h2', {}, title), ...content);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {number} [textColumns] How many columns come before the numbers.
 */
export function table(headings, rows, textColumns = 1) {
    const line = (/** @type {'th' | 'td'} */ tag, /** @type {Child[]} */ cells) =>
        element('tr', {}, ...cells.map((cell, column) =>
            element(tag, {class: column >= textColumns && 'number'}, cell)));
    return element('table', {}, element('thead', {}, line('th', headings)),
        element('tbody', {}, ...rows.map(cells => line('td', cells))));
}
