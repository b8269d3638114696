// Markdown that the server has parsed. It sends text, or `[tag, attributes, children]`.

import { h } from "./dom.js";

const build = (node) => (Array.isArray(node) ? h(node[0], node[1], node[2].map(build)) : node);

export const markdown = (tree) => tree.length && h(".written.markdown", tree.map(build));
