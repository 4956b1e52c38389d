/*
 * The shell: it reads the page's data, and shows a tab for each view that the data allows.
 *
 * A view is a folder whose view.js exports `view`, and whose meson.build lists its modules and style sheets.
 * `mount` runs when its tab is first opened. It fills `root`, which scrolls and has the window's remaining size, and
 * returns the function that draws. The shell calls that while the view is shown: after mounting, and whenever the
 * state, the theme or the window's size changes. A view changes the selection only through `setState`.
 *
 * Text enters the page through `element` or `textContent`, never as markup. Colours come from theme.css.
 */
import {view as cube} from '../cube/view.js';
import {view as data} from '../data/view.js';
import {view as diff} from '../diff/view.js';
import {view as files} from '../files/view.js';
import {view as messages} from '../messages/view.js';
import {Model} from '../model/model.js';
import {inflateTables} from '../model/rows.js';
import {view as overTime} from '../over_time/view.js';
import {view as overview} from '../overview/view.js';
import {view as scaling} from '../scaling/view.js';
import {view as timeline} from '../timeline/view.js';
import {element} from './dom.js';
import {createHeader} from './header.js';
import {getState, watchState} from './state.js';
import {hideTooltip} from './tooltip.js';

/**
 * @typedef {(state: State) => void} Draw
 *
 * @typedef {object} View
 * @property {string} id Its name in the URL. Its root is `#view-ID`.
 * @property {string} title
 * @property {(model: Model) => boolean} isOffered
 * @property {(root: HTMLElement, model: Model) => Draw} mount
 */

/** @param {string} id */
function takeData(id) {
    const holder = document.getElementById(id);
    holder?.remove();
    return JSON.parse(holder?.textContent ?? 'null');
}

/**
 * A link that was followed is gone or hidden, and the keys belong to what it opened.
 * @param {HTMLElement} root
 */
function focusView(root) {
    const target = root.querySelector('[data-keys]') ?? root.querySelector('[tabindex="0"]') ?? root;
    if (!root.contains(document.activeElement))
        /** @type {HTMLElement} */ (target).focus({preventScroll: true});
}

async function start() {
    if (!document.getElementById('end'))
        throw new Error('This report is cut short. Copy the file again.');
    const tables = takeData('tables');
    const model = new Model(takeData('fields'), tables && await inflateTables(tables), takeData('sources'));
    const views = [diff, scaling, overview, cube, overTime, timeline, messages, data, files]
        .filter(view => view.isOffered(model));
    const roots = views.map(view =>
        element('section', {id: `view-${view.id}`, class: 'view', role: 'tabpanel', tabindex: -1}));
    const header = createHeader(model, views, redraw);
    /** @type {Map<View, Draw>} */
    const mounted = new Map();

    function redraw() {
        const state = getState();
        const shown = Math.max(0, views.findIndex(view => view.id === state.view));
        const view = views[shown], focused = document.activeElement;
        hideTooltip();
        header.select(view);
        roots.forEach((root, index) => root.toggleAttribute('hidden', index !== shown));
        const draw = mounted.get(view) ?? view.mount(roots[shown], model);
        mounted.set(view, draw);
        draw(state);
        if (focused && (!focused.isConnected || focused.closest('[hidden]')))
            focusView(roots[shown]);
    }

    document.body.append(header.root, element('main', {}, ...roots));
    watchState(model, redraw);
    window.addEventListener('resize', redraw);
    redraw();
}

start().catch(error => {
    const advice = 'DecompressionStream' in window ? '' : '. Open the report in a browser of 2023 or later.';
    document.body.append(element('p', {class: 'card'}, error.message, advice));
    throw error;
});
