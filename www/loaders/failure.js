// What the page shows when its wasm has not loaded, or has crashed and can draw nothing.
import { download } from "./disk.js";

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} heading
 * @param {string} detail
 * @param {string} [work] The user's scenario, as the text of a file.
 */
export function showFailure(heading, detail, work) {
  /** @param {string} label @param {() => void} onclick */
  const button = (label, onclick, className = "") => element("button", { onclick, className }, label);
  const startAfresh = () => {
    location.hash = "#example";
    location.reload();
  };
  const buttons = element("div", { className: "row wrap" }, button("Reload", () => location.reload()));
  const page = element(
    "main",
    { className: "failure stack" },
    element("div", { role: "alert" }, element("h1", {}, heading)),
    element("pre", { className: "dim" }, detail),
    buttons,
  );
  if (work) {
    buttons.prepend(button("Save your work", () => download("recovered.warren.json", "application/json", work), "main"));
    buttons.append(button("Start from the example", startAfresh));
    page.append(
      element("p", {}, "This is a bug in Warren, and your board is safe. Save it or copy it from here, then open it again."),
      element("textarea", { readOnly: true, ariaLabel: "Your work", value: work }),
    );
  }
  document.body.replaceChildren(page);
  if (parent !== window) parent.postMessage({ warren: 1, event: "error", detail: { message: heading, fatal: true } }, "*");
}
