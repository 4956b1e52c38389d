/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'time',
    title: 'Over time',
    isOffered: () => false,
    mount: () => () => {},
};
