// Edit the selected line, and step through the doubtful lines and those that followed an edit.

const offered = new Set(); // The doubtful lines that were heard already.
let question = null; // The doubtful line that awaits an answer.

const wordsOf = (row) => row.querySelector(".text")?.textContent ?? "";

function hearLine(row) {
  select(row);
  if (!row.dataset.at) return;
  playFrom(Number(row.dataset.at), { end: Number(row.dataset.end) });
  show(Number(row.dataset.at), true);
}

function nextDoubtful(startAgain) {
  const doubtful = (byId("lines").dataset.doubtful.match(/\d+/g) ?? []).map((number) => rows[number]);
  if (startAgain && doubtful.every((row) => offered.has(row.dataset.line))) offered.clear();
  question = doubtful.find((row) => !offered.has(row.dataset.line));
  if (!question) return;
  offered.add(question.dataset.line);
  hearLine(question);
}

// `describe` gives the edit of a row, or nothing if the user thinks better of it.
function onLineButton(selector, describe) {
  onButton(selector, async (button) => {
    const row = activeRow();
    if (!row) return say("Select a line first: click it, or press ↓.");
    const { line } = row.dataset;
    const edit = await describe(row, button);
    select(row);
    if (!edit || !(await send({ ...edit, line }))) return;
    // One answer leads to the next question, unless other lines followed, which the user may want to see.
    const answered = row === question && row === selected && ["move", "confirm"].includes(edit.action);
    if (answered && !byId("followed")) nextDoubtful(false);
  });
}

onLineButton(".give", (row, button) => ({ action: "move", speaker: button.value }));
onLineButton("#confirm", () => ({ action: "confirm" }));

onLineButton("#move", async () => {
  const box = byId("move-dialog").querySelector("input");
  box.value = "";
  return (await ask(byId("move-dialog"))) && { action: "move", name: box.value };
});

onLineButton("#reword", async (row) => {
  const box = byId("reword-dialog").querySelector("textarea");
  box.value = wordsOf(row);
  return (await ask(byId("reword-dialog"))) && box.value !== wordsOf(row) && { action: "reword", text: box.value };
});

onLineButton("#split", async (row) => {
  const words = wordsOf(row).match(/[^\p{White_Space}\x1c-\x1f]+/gu) ?? []; // As Python splits them.
  if (!words.length) {
    const time = player?.currentTime ?? seek?.valueAsNumber;
    const inside = time > Number(row.dataset.at) && time < Number(row.dataset.end);
    return inside ? { action: "split", ms: Math.round(time * 1000) } : say("Play the line to where it should split.");
  }
  if (words.length < 2) return say("A line of one word cannot be split.");
  const buttons = words.map((textContent, value) =>
    Object.assign(document.createElement("button"), { textContent, value, disabled: !value }),
  );
  byId("split-dialog").querySelector(".words").replaceChildren(...buttons);
  const word = await ask(byId("split-dialog"));
  return word && { action: "split", word: Number(word) };
});

onButton("#doubtful", () => queue.then(() => nextDoubtful(true)));
onButton("#followed", () => {
  const followed = rows.filter((row) => row.querySelector(".fresh"));
  hearLine(followed[(followed.indexOf(selected) + 1) % followed.length]);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key !== "Enter" || event.shiftKey || event.isComposing || !target.matches("textarea, select")) return;
  event.preventDefault();
  target.form.querySelector(".primary").click();
});

addEventListener("redrawn", () => {
  if (!byId("transcript")) return;
  const [number, focused] = [rows.indexOf(selected), document.activeElement];
  readRows();
  select(rows[Math.min(number, rows.length - 1)], false);
  if (focused === document.body) selected?.focus({ preventScroll: true });
  current?.classList.add("current");
});
