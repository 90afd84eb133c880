import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

const STYLE = `:root { color-scheme: light dark; --Ready: #1f883d; --Parked: #e5484d; --other: #bf8700 }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { border-left: 8px solid var(--verdict); padding-left: .6em } h3 { margin-top: 2rem }
.pass { color: var(--Ready) } .fail { color: var(--Parked) }
table { border-collapse: collapse; margin: 1rem 0 } td, th { border: 1px solid #8886; padding: .3rem .7rem; text-align: left }
table:has(img) { table-layout: fixed; width: 100% } img { display: block; max-width: 100% }
code { background: #8882; border-radius: 4px; padding: .1em .3em; font-size: 85%; overflow-wrap: break-word }
pre { background: #8882; border-radius: 6px; padding: .7rem 1rem; overflow: auto } pre code { background: none; padding: 0 }
blockquote { border-left: 4px solid #8886; margin: 0; padding: 0 1rem }
details { margin: .5rem 0 } details > :not(summary, table) { margin-left: 1rem } summary { cursor: pointer }`;

/** A PR's text as a page. Its only HTML is ours, and the policy would stop any other from running or loading. */
export function pageOf(markdown: string): string {
  const body = micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] })
    // A server often has no emoji font.
    .replaceAll("<td>✅", '<td><b class="pass">✓</b>')
    .replaceAll("<td>❌", '<td><b class="fail">✗</b>');
  const verdict = /^<h2>(Ready|Parked)/.exec(body)?.[1] ?? "other";
  return `<!doctype html>
<html lang="en" style="--verdict: var(--${verdict})"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'">
<title>nightloop evidence</title><style>${STYLE}</style>
${body}
</html>
`;
}
