/**
 * @typedef {Node | string | null | undefined | false} Child A string stays text; the empty kinds are left out.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes
 */

/** @param {Child[]} children */
function present(children) {
    return /** @type {(Node | string)[]} */ (children.filter(child => child));
}

/**
 * Makes an element. A function among the attributes is a listener (`onclick`), and false leaves one out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === 'function')
            node.addEventListener(name.slice('on'.length), value);
        else if (name === 'style') // The page's security policy forbids the attribute, but not the property.
            node.style.cssText = String(value);
        else if (value !== false && value !== undefined)
            node.setAttribute(name, value === true ? '' : String(value));
    }
    node.append(...present(children));
    return node;
}

/**
 * Makes an element of a drawing.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes) {
    const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, String(value)));
    return node;
}

/**
 * Replaces an element's content.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren(...present(children));
}

/** A shorter name goes to the next line whole. */
const LONG_NAME = 24;

/**
 * A name that wraps where its parts meet, and not within a word.
 * @param {string} name
 * @returns {Child[]}
 */
export function breakable(name) {
    const parts = name.length < LONG_NAME ? [name] : name.split(/(?<=::|[/.])(?=\D)|(?=[<@])/);
    return parts.flatMap(part => part.length < LONG_NAME ? part : part.split(/(?<=[a-z])(?=[A-Z])|(?<=[^_]_)/))
        .flatMap(part => [element('wbr'), part]).slice(1);
}

/**
 * The analyzer's sentences mark names with backticks.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
    return text.split('`').map((part, index) => index % 2 ? element('code', {}, ...breakable(part)) : part);
}
