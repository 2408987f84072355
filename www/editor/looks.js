// The editor's styles. The colours are those of www/styles/base.css, so they follow the page's theme.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** @param {string} colour @param {number} percent */
const tint = (colour, percent) => `color-mix(in srgb, var(${colour}) ${percent}%, var(--card))`;

/** @param {string} colour */
const markedLine = (colour) => ({ background: tint(colour, 9), boxShadow: `inset 3px 0 var(${colour})` });

const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--ink)", background: "var(--card)" },
  "&.cm-focused": { outline: "none" },
  "&.cm-focused::after": { content: '""', position: "absolute", inset: 0, zIndex: 300, border: "2px solid var(--msg)", pointerEvents: "none" },
  ".cm-scroller": { font: "12.5px/1.55 var(--mono)", overflow: "auto", scrollbarWidth: "thin" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--ink)" },
  ".cm-content.cm-lineWrapping": { overflowWrap: "normal", wordBreak: "normal" },
  ".bracket::after": { content: '"\\200b"' },
  // What wraps hangs in, so that it is not taken for a line of its own.
  ".cm-line": { padding: "0 8px 0 calc(8px + 6ch)", textIndent: "-6ch" },
  ".cm-gutters": { color: "var(--dim)", background: "var(--bg)", borderColor: "var(--line)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "32px", padding: "0 6px" },
  "&.cm-focused .cm-matchingBracket": { background: "none", outline: "1px solid var(--wire)" },
  "&.cm-focused .cm-nonmatchingBracket": { background: "none", outline: "1px solid var(--bad)" },
  ".waiting": markedLine("--msg"),
  ".cause": markedLine("--accent"),
  ".error": markedLine("--bad"),
  "[data-note]::after": { content: "attr(data-note)", marginLeft: "14px", font: "11px var(--sans)", color: "var(--dim)", whiteSpace: "nowrap" },
  ".explanation": { ...markedLine("--bad"), padding: "2px 8px 4px", font: "12px/1.4 var(--sans)", color: "var(--bad)", whiteSpace: "pre-wrap" },
});

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.meta], color: "var(--dim)", fontStyle: "italic" },
  { tag: [tags.string, tags.regexp], color: "var(--ok)" },
  { tag: [tags.keyword, tags.processingInstruction], color: "var(--msg)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)], fontWeight: "700" },
]);

/** A long line may wrap after an opening bracket, so that it need not wrap within a name. */
const brackets = new MatchDecorator({ regexp: /\((?=[^)])/g, decoration: Decoration.mark({ class: "bracket" }) });
const wrapping = ViewPlugin.define(
  (view) => ({
    marks: brackets.createDeco(view),
    update(update) {
      this.marks = brackets.updateDeco(update, this.marks);
    },
  }),
  { decorations: ({ marks }) => marks },
);

export const looks = [theme, wrapping, syntaxHighlighting(colours)];
