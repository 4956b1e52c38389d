/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'timeline',
    title: 'Timeline',
    isOffered: () => false,
    mount: () => () => {},
};
