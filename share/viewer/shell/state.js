/* What the views share. It is kept in the URL's fragment, so that a link or a reload shows the same. */

/**
 * An index is -1 where nothing is selected.
 * @typedef {object} State
 * @property {string} view
 * @property {number} metric
 * @property {boolean} metricInclusive Collapsed, so with its child metrics.
 * @property {number} callpath -1 for the whole program.
 * @property {boolean} callpathInclusive Collapsed, so with its callees.
 * @property {number} location
 * @property {number} finding
 * @property {string} figure The Cube and Over time show only the values that it sums up; see model/figures.js.
 * @property {number | null} from The time filter, in seconds.
 * @property {number | null} until
 * @property {string} ranks The rank filter as typed, such as "0-3, 7".
 * @property {string} call The call filter as typed.
 * @property {number | null} minSize The message size filter, in bytes.
 * @property {number | null} maxSize
 * @property {Record<string, string>} options Settings of single views; see `setOption`.
 *
 */

/** @type {State} */
const DEFAULTS = {
    view: '', metric: 0, metricInclusive: true, callpath: -1, callpathInclusive: true, location: -1, finding: -1,
    figure: '', from: null, until: null, ranks: '', call: '', minSize: null, maxSize: null, options: {},
};

/** Browsers refuse a page that rewrites its URL as often as a drag changes the state. */
const URL_INTERVAL_MS = 350;

let state = DEFAULTS;
/** @type {(previous: State) => void} */
let publish = () => {};

export function getState() {
    return state;
}

/** @param {Partial<State>} changes */
export function setState(changes) {
    const previous = state;
    // The other views show all values, so what is selected there may be none of the figure's.
    const leavesFigure = !['cube', 'time'].includes(state.view) && ('metric' in changes || 'callpath' in changes);
    state = {...state, ...leavesFigure && {figure: ''}, ...changes};
    publish(previous);
}

/**
 * @param {string} key
 * @param {string} value Empty for the default.
 */
export function setOption(key, value) {
    setState({options: {...state.options, [key]: value}});
}

/**
 * A fragment may have been edited, or belong to another report: what does not fit is ignored.
 * @param {Model} model
 * @returns {State}
 */
function readFragment(model) {
    const given = new URLSearchParams(window.location.hash.slice(1));
    const text = (/** @type {string} */ key) => given.get(key) ?? '';
    const number = (/** @type {string} */ key) => text(key) && Number.isFinite(+text(key)) ? +text(key) : null;
    const index = (/** @type {string} */ key, /** @type {unknown[]} */ list) =>
        list[number(key) ?? -1] ? +text(key) : -1;
    return {
        view: text('view'),
        metric: Math.max(0, model.metricIndex(text('metric'))),
        metricInclusive: text('metricInclusive') !== 'false',
        callpath: index('callpath', model.callpaths),
        callpathInclusive: text('callpathInclusive') !== 'false',
        location: index('location', model.locations),
        finding: index('finding', model.findings),
        figure: text('figure'),
        from: number('from'), until: number('until'), ranks: text('ranks'), call: text('call'),
        minSize: number('minSize'), maxSize: number('maxSize'),
        options: Object.fromEntries([...given].filter(([key]) => !(key in DEFAULTS))),
    };
}

/**
 * @param {Model} model
 * @param {State} shown
 */
function fragment(model, shown) {
    const changed = new URLSearchParams();
    for (const [key, value] of Object.entries(shown)) {
        if (key !== 'options' && value !== DEFAULTS[/** @type {keyof State} */ (key)])
            changed.set(key, key === 'metric' ? model.metrics[shown.metric].id : String(value));
    }
    for (const [key, value] of Object.entries(shown.options)) {
        if (value)
            changed.set(key, value);
    }
    return `#${changed}`;
}

/**
 * @param {State} shown
 * @param {string} theme
 */
function withTheme(shown, theme) {
    return {...shown, options: {...shown.options, theme}};
}

/**
 * A gesture is a click, a drag, an entry in a field, or a run of keys or of turns of the wheel on one element.
 * @param {() => void} onStart
 * @returns {() => void} Ends the present run.
 */
function watchGestures(onStart) {
    /** @type {Event | null} */
    let last = null;
    for (const type of ['pointerdown', 'click', 'change', 'keydown', 'wheel']) {
        window.addEventListener(type, event => {
            const canRepeat = type === 'wheel' || (event instanceof KeyboardEvent && event.key !== 'Enter');
            if (!canRepeat || type !== last?.type || event.target !== last.target)
                onStart();
            last = canRepeat ? event : null;
        }, {capture: true, passive: true});
    }
    return () => { last = null; };
}

/**
 * All that one gesture changes is one step for the Back button. The theme is no step, and outlasts them.
 * @param {Model} model
 * @param {() => void} onChange
 */
export function watchState(model, onChange) {
    const {history} = window, VISITED = 'visited';
    let lastWrite = -Infinity, timer = 0, isNewGesture = false;
    const endGesture = watchGestures(() => { isNewGesture = true; });
    const write = (/** @type {State} */ shown) => {
        lastWrite = performance.now();
        history.replaceState(VISITED, '', fragment(model, shown));
    };
    publish = previous => {
        window.clearTimeout(timer);
        const isStep = fragment(model, withTheme(state, '')) !== fragment(model, withTheme(previous, ''));
        if (isStep && (isNewGesture || state.view !== previous.view)) {
            isNewGesture = false;
            if (window.location.hash !== fragment(model, previous))
                write(previous);
            history.pushState(VISITED, '', fragment(model, state));
        } else if (performance.now() - lastWrite > URL_INTERVAL_MS) {
            write(state);
        } else {
            timer = window.setTimeout(() => write(state), URL_INTERVAL_MS);
        }
        onChange();
    };
    state = readFragment(model);
    window.addEventListener('hashchange', () => {
        window.clearTimeout(timer);
        endGesture();
        isNewGesture = false;
        const read = readFragment(model), typed = history.state === VISITED ? '' : read.options.theme;
        state = withTheme(read, typed || state.options.theme);
        write(state);
        onChange();
    });
    history.replaceState(VISITED, '');
}
