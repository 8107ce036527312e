"use strict";
// Turn a list of arguments into a line that a shell passes on unchanged.

// How a Windows program splits its command line: backslashes are special only before a quote.
const windowsArgument = (text, escapedQuote) =>
  `"${text.replace(/(\\*)("|$)/g, (_, slashes, quote) => slashes + slashes + (quote && escapedQuote))}"`;

const SHELLS = {
  posix(words) {
    const quote = (word) => (/^[\w@./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
    return words.map(quote).join(" ");
  },

  powershell(words) {
    // PowerShell takes curly quotes for quotes too, and a bare word may turn into a number.
    const literal = (word) => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
    const quote = (word) => (/^(--)?[a-z]+$/i.test(word) ? word : literal(word));
    // Versions 5 and 7 pass these on differently, so ask for the older way, and quote them by hand.
    const awkward = (word) => /^$|"|\\$/.test(word);
    const line = words.map((word) => (awkward(word) ? literal(windowsArgument(word, '""')) : quote(word)));
    const legacy = `& { $PSNativeCommandArgumentPassing = 'Legacy'; ${line.join(" ")} }`;
    return words.some(awkward) ? legacy : line.join(" ");
  },

  cmd(words) {
    const quote = (word) => {
      if (/^[\w@./:\\-]+$/.test(word)) return word;
      const quoted = windowsArgument(word, '\\"');
      // Quotes do not stop % and !, and carets work only outside quotes, so the quotes get one too.
      return /["%!]/.test(word) ? quoted.replace(/[()%!^"<>&|]/g, "^$&") : quoted;
    };
    return words.map(quote).join(" ");
  },
};
