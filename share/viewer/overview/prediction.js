/* The runs that the replay predicts: after one finding's fix, and after each step of the plan. */
import {patanCommand} from '../shell/command.js';
import {element} from '../shell/dom.js';
import {formatTime} from '../shell/format.js';

/**
 * @param {number} duration
 * @param {number} now
 */
function durationBar(duration, now) {
    return element('span', {class: 'duration'}, element('span', {style: `width: ${100 * duration / now}%`}));
}

/**
 * @param {number} duration
 * @param {number} now
 */
function speedUp(duration, now) {
    return duration > now / 1000 ? `${(now / duration).toPrecision(3)} times as fast` : '';
}

/**
 * Null if the gain is only a bound, which predicts no run.
 * @param {Model} model
 * @param {Finding} finding
 */
export function predictedRun({fields: {working_phase: phase, estimates}}, {changes, gain}) {
    const now = phase?.duration;
    if (!changes || !now)
        return null;
    return element('span', {class: 'predicted'}, durationBar(now - gain, now),
        [`${formatTime(now - gain)} instead of ${formatTime(now)}`, speedUp(now - gain, now)]
            .filter(part => part).join(', '), estimates && ' (estimate)');
}

/** @param {Model} model */
export function planCard(model) {
    const {plan = [], working_phase: phase} = model.fields, now = phase?.duration;
    if (plan.length < 2 || !now)
        return null;
    const row = (/** @type {string} */ label, /** @type {number} */ duration) => [element('span', {}, label),
        durationBar(duration, now), element('b', {}, formatTime(duration)),
        element('span', {class: 'muted'}, duration < now && speedUp(duration, now))];
    const steps = plan.flatMap(({finding, duration}, index) =>
        row(index ? `After ${finding + 1} as well` : `After fixing ${finding + 1}`, duration));
    return element('div', {class: 'card', id: 'plan'}, element('h3', {}, 'Plan: the run after each further fix'),
        ...row('Now', now), ...steps,
        element('p', {class: 'note'}, 'Gains do not add up, so the fixes were replayed together. See the last run: ',
            patanCommand(model, {changes: plan.flatMap(({finding}) => model.findings[finding]?.changes ?? [])})));
}
