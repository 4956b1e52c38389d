/* The bar above the views: what was run, the tabs and the theme. */
import {element} from './dom.js';
import {formatPlural, formatTime} from './format.js';
import {getState, setOption, setState} from './state.js';

/**
 * The program's name, if the call tree has it as its root.
 * @param {Model} model
 */
function programName(model) {
    const roots = model.callpaths.filter(callpath => callpath.parent < 0);
    return roots.length && roots[0].children.length && roots[0].name !== 'main' ? roots[0].name : '';
}

/** @param {Model} model */
function runFacts({fields: {run, post_mortem: end}, locations, rankCount, threadCount, hasThreads, devices}) {
    const nodes = new Set(locations.map(location => location.node)).size;
    return [rankCount && formatPlural(rankCount, 'rank'), hasThreads && formatPlural(threadCount, 'thread'),
        devices.length && formatPlural(devices.length, 'device'), nodes && formatPlural(nodes, 'node'),
        run?.duration && formatTime(end?.duration ?? run.duration),
        run?.events && formatPlural(run.events, 'event')].filter(fact => fact)
        .map((fact, index) => element('span', {}, index > 0 && ' · ', `${fact}`));
}

/**
 * @param {Model} model
 * @param {View[]} views
 * @param {() => void} redraw
 */
export function createHeader(model, views, redraw) {
    const prefersDark = window.matchMedia('(prefers-color-scheme: dark)');
    const isDark = () => (getState().options.theme || (prefersDark.matches ? 'dark' : 'light')) === 'dark';
    prefersDark.addEventListener('change', redraw);
    const tabs = views.map(view =>
        element('button', {id: `tab-${view.id}`, role: 'tab', onclick: () => setState({view: view.id})}, view.title));
    const name = programName(model);
    document.title = name ? `${name} – patan report` : 'patan report';
    return {
        root: element('header', {},
            element('span', {class: 'brand'}, 'patan'),
            element('nav', {role: 'tablist'}, ...tabs),
            element('div', {class: 'run'}, element('h1', {}, name), ...runFacts(model)),
            model.fields.what_if &&
                element('b', {id: 'predicted', title: model.fields.what_if.changes.join(', ')}, 'Predicted run'),
            model.fields.during && element('b', {id: 'during', title: `--during ${model.fields.during.argument}`},
                `Only ${+model.fields.during.from.toPrecision(4)} s to ${+model.fields.during.until.toPrecision(4)} s`),
            model.fields.estimates &&
                element('b', {id: 'estimated', title: 'The run was recorded under a budget'}, 'Waiting is estimated'),
            element('button', {id: 'theme', title: 'Light or dark', 'aria-label': 'Light or dark',
                onclick: () => setOption('theme', isDark() ? 'light' : 'dark')})),
        /** @param {View} shown */
        select(shown) {
            document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
            tabs.forEach((tab, index) => tab.setAttribute('aria-selected', String(views[index] === shown)));
        },
    };
}
