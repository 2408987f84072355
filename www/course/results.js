// Lists what the reader answered in the figures. A course with a server would send each `detail` there instead.

/** @typedef {{ question: string, answer: string, right: boolean, attempts: number }} Answered */

const table = /** @type {HTMLTableElement} */ (document.querySelector("#answers table"));

/** @type {Map<string, Answered[]>} */
const questionsByLesson = new Map();

/** @param {Answered} question */
function row({ question, answer, right, attempts }) {
  const line = Object.assign(document.createElement("tr"), { className: right ? "right" : "wrong" });
  for (const markdown of [question, `${right ? "Right" : "Wrong"}: ${answer}`, String(attempts)]) {
    line.insertCell().textContent = markdown.replaceAll("`", "");
  }
  return line;
}

for (const playground of document.querySelectorAll("warren-playground[lesson]")) {
  playground.addEventListener("result", (event) => {
    const { lesson, questions } = /** @type {CustomEvent} */ (event).detail;
    questionsByLesson.set(lesson, questions);
    table.tBodies[0].replaceChildren(...[...questionsByLesson.values()].flat().map(row));
    table.hidden = table.tBodies[0].rows.length === 0;
  });
}
