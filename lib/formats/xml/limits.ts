/** Elements inside one another. txml recurses, and overflows the stack near 3,000. */
export const MAX_DEPTH = 256;

/** Attributes of one element, namespace declarations included. */
export const MAX_ATTRIBUTES = 1_000;

/** Characters in a DOCTYPE, with its subset. Burp's has about 2,000. */
export const MAX_DOCTYPE_LENGTH = 65_536;

/** Elements, attributes and runs of text in one tree. An nmap host with every TCP port has about 800,000. */
export const MAX_TREE_NODES = 1_000_000;

/** Characters in the name of an element or attribute. */
export const MAX_NAME_LENGTH = 1_000;

/** Characters in one tree or one start tag. Elements that are kept verbatim do not count. */
export const MAX_TREE_LENGTH = 32 * 1024 * 1024;
