// The lines that stand out: where the program waits, where it failed, and what caused the chosen event.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";

/** @typedef {{line: number, kind: "waiting" | "error" | "cause", note: string}[]} Marks */

/** @type {import("@codemirror/state").StateEffectType<Marks>} */
export const setMarks = StateEffect.define();

/** What went wrong, under its line. */
class Explanation extends WidgetType {
  /** @param {string} text */
  constructor(text) {
    super();
    this.text = text;
  }

  /** @param {Explanation} other */
  eq(other) {
    return other.text === this.text;
  }

  toDOM() {
    return Object.assign(document.createElement("div"), { className: "explanation", textContent: this.text });
  }
}

/**
 * @param {Marks} marks
 * @param {import("@codemirror/state").Text} doc
 */
function decorations(marks, doc) {
  const drawn = marks.filter(({ line }) => line >= 1 && line <= doc.lines).flatMap(({ line, kind, note }) => {
    const { from, to } = doc.line(line);
    if (kind !== "error") return Decoration.line({ class: kind, attributes: { "data-note": note } }).range(from);
    const explanation = Decoration.widget({ widget: new Explanation(note), block: true, side: 1 });
    return [Decoration.line({ class: kind }).range(from), explanation.range(to)];
  });
  return Decoration.set(drawn, true);
}

export const lineMarks = StateField.define({
  create: () => Decoration.none,
  update(drawn, transaction) {
    const marks = transaction.effects.findLast((effect) => effect.is(setMarks))?.value;
    return marks ? decorations(marks, transaction.newDoc) : drawn.map(transaction.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
