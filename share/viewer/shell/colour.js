/* Colours for canvases. The severity scale changes steadily in lightness, so it reads with any colour vision. */
import {element} from './dom.js';

const LEVELS = 256;
const STOPS = {
    light: [[253, 246, 216], [250, 205, 112], [240, 138, 72], [200, 66, 88], [124, 32, 108], [48, 18, 76]],
    dark: [[38, 34, 66], [96, 42, 122], [172, 58, 116], [232, 104, 80], [250, 176, 84], [252, 240, 170]],
};

/** @param {number[][]} stops */
function interpolate(stops) {
    return Array.from({length: LEVELS}, (_, level) => {
        const position = level / (LEVELS - 1) * (stops.length - 1);
        const below = Math.min(Math.floor(position), stops.length - 2), part = position - below;
        return stops[below].map((channel, i) => Math.round(channel + part * (stops[below + 1][i] - channel)));
    });
}

const SCALES = {light: interpolate(STOPS.light), dark: interpolate(STOPS.dark)};
const NAMES = new Map([...SCALES.light, ...SCALES.dark].map(rgb => [rgb, `rgb(${rgb})`]));

/**
 * Red, green and blue.
 * @param {number} fraction From 0 to 1.
 */
export function severityRgb(fraction) {
    const scale = document.documentElement.getAttribute('data-theme') === 'dark' ? SCALES.dark : SCALES.light;
    return scale[Math.round(Math.max(0, Math.min(1, fraction || 0)) * (LEVELS - 1))];
}

/** @param {number} fraction From 0 to 1. */
export function severityColour(fraction) {
    return NAMES.get(severityRgb(fraction)) ?? '';
}

/**
 * The present value of one of theme.css's variables.
 * @param {string} name Such as "--text".
 */
export function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/**
 * The severity scale between two captions.
 * @param {string} low
 * @param {string} high
 */
export function severityLegend(low, high) {
    const stops = STOPS.light.map((_, i) => severityColour(i / (STOPS.light.length - 1)));
    return element('div', {class: 'legend'}, low,
        element('span', {class: 'ramp', style: `background: linear-gradient(to right, ${stops})`}), high);
}
