// What the scripts get from KaTeX and from search_index.py.

declare const katex: {render(tex: string, into: Element, options?: object): void};

interface SearchEntry {
  /** From the root of the site. */
  address: string;
  page: string;
  heading: string;
  /** It has U+FFFC in the place of each formula. */
  text: string;
  /** Their TeX, in order. */
  formulas: string[];
  /** What is bold inside a sentence, as a term is where it is defined. */
  defined: string[];
  /** What is bold at the start of a paragraph, or begins a row of a table. */
  listed: string[];
}

declare const searchIndex: SearchEntry[];
