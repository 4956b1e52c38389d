/** @type {import('../shell/main.js').View} */
export const view = {
    id: 'cube',
    title: 'Cube',
    isOffered: () => false,
    mount: () => () => {},
};
