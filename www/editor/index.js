// The code editor: CodeMirror, as src/ui/widgets/code_editor.rs drives it. It is a file of its own, loaded on use.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { phpLanguage } from "@codemirror/lang-php";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";

import { looks } from "./looks.js";
import { lineMarks, setMarks } from "./marks.js";

/** @type {Record<string, import("@codemirror/state").Extension>} */
const LANGUAGES = {
  python: [pythonLanguage, indentUnit.of("    ")],
  php: [phpLanguage, indentUnit.of("    ")],
  javascript: [javascriptLanguage, indentUnit.of("  ")],
};

const KEYS = "Tab indents. To leave the editor, press Escape and then Tab.";

/** On a change that the page made, and so need not hear of. */
const fromPage = Annotation.define();

/**
 * @param {HTMLElement} host
 * @param {(text: string) => void} onChange
 * @param {() => void} onRun
 * @param {string} text
 */
function openEditor(host, text, onChange, onRun) {
  const settings = new Compartment();
  const run = () => (onRun(), true);
  const view = new EditorView({
    // The page's policy forbids style elements. In a shadow root CodeMirror builds its styles without one.
    parent: host.shadowRoot ?? host.attachShadow({ mode: "open" }),
    doc: text,
    extensions: [
      keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      [history(), lineNumbers(), bracketMatching(), indentOnInput(), EditorView.lineWrapping],
      [looks, lineMarks, settings.of([])],
      EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((it) => it.annotation(fromPage))) {
          onChange(update.state.doc.toString());
        }
      }),
      // A dropped file is for the page, which makes a card of it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ],
  });

  return {
    /** @param {string} language @param {string} label @param {boolean} readOnly */
    configure(language, label, readOnly) {
      const attributes = EditorView.contentAttributes.of({ "aria-label": label, "aria-description": KEYS, tabindex: "0" });
      view.dispatch({ effects: settings.reconfigure([LANGUAGES[language], attributes, EditorState.readOnly.of(readOnly)]) });
    },

    /** Replaces only what differs, so that the cursor and the scroll stay. @param {string} text */
    setText(text) {
      const [old, wanted] = [view.state.doc.toString(), view.state.toText(text).toString()];
      if (old === wanted) return;
      const shorter = Math.min(old.length, wanted.length);
      let [from, tail] = [0, 0];
      while (from < shorter && old[from] === wanted[from]) from++;
      while (from + tail < shorter && old.at(-tail - 1) === wanted.at(-tail - 1)) tail++;
      const changes = { from, to: old.length - tail, insert: wanted.slice(from, wanted.length - tail) };
      view.dispatch({ changes, annotations: fromPage.of(true) });
    },

    /** @param {string} json The `Marks` of marks.js. */
    setMarks(json) {
      view.dispatch({ effects: setMarks.of(JSON.parse(json)) });
    },

    /** Scrolls to a line, but not from under someone who is typing. @param {number} number */
    reveal(number) {
      if (view.hasFocus || number < 1 || number > view.state.doc.lines) return;
      const { from } = view.state.doc.line(number);
      // The host page of a frame must not scroll too, as it would for scrollIntoView.
      view.requestMeasure({
        read: () => ({ line: view.lineBlockAt(Math.min(from, view.state.doc.length)), height: view.scrollDOM.clientHeight }),
        write({ line, height }) {
          const top = view.scrollDOM.scrollTop;
          if (line.top < top || line.bottom + 8 > top + height) view.scrollDOM.scrollTop = line.top - height / 3;
        },
      });
      view.dispatch({ selection: { anchor: from } });
    },

    destroy: () => view.destroy(),
  };
}

Object.assign(window, { warrenEditor: openEditor });
