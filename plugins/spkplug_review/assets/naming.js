// Name, rename, unname and merge speakers, on a recording's page and on the index.

const cardOf = (element) => element.closest("[data-speaker]");
const labelOf = (card) => card.querySelector("h3").textContent;
const nameBoxes = () => [...document.querySelectorAll(".naming input")];

function editSpeaker(card, edit) {
  const { recording, speaker } = card.dataset;
  return send({ ...edit, recording, speaker });
}

function hearVoice(box) {
  box.focus();
  cardOf(box).scrollIntoView({ block: "nearest" });
  const sample = cardOf(box).querySelector(".sample");
  if (sample) playSample(sample);
}

// The next voice plays at once, while this one is saved. An empty name skips it.
async function nameVoice(box, name) {
  if (box.readOnly) return;
  const boxes = nameBoxes();
  const next = boxes.slice(boxes.indexOf(box) + 1).find((each) => !each.readOnly);
  if (next) hearVoice(next);
  else {
    box.blur();
    player?.pause();
  }
  if (!name.trim()) return;
  Object.assign(box, { value: name, readOnly: true });
  await editSpeaker(cardOf(box), { action: "name", name });
  box.readOnly = false;
}

document.addEventListener("submit", (event) => {
  const box = event.target.matches(".naming") && event.target.querySelector("input");
  if (!box) return;
  event.preventDefault();
  nameVoice(box, box.value);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!target.matches(".naming input") || target.value || event.repeat) return;
  const button = { ArrowRight: ".guess", " ": ".sample" }[key];
  if (!button) return;
  event.preventDefault();
  cardOf(target).querySelector(button)?.click();
});

onButton("#voices", () => hearVoice(nameBoxes()[0]));
onButton(".guess", (guess) => nameVoice(guess.form.querySelector("input"), guess.value));
onButton(".enrol", (button) => editSpeaker(cardOf(button), { action: "name", name: button.value }));
onButton(".unname", (button) => editSpeaker(cardOf(button), { action: "name", name: "" }));

onButton(".rename", async (button) => {
  const [card, dialog, here] = [cardOf(button), byId("rename-dialog"), button.matches(".here")];
  const box = dialog.querySelector("input");
  byId("rename-title").textContent = here ? `Who is this, if not ${labelOf(card)}?` : button.textContent;
  box.value = here ? "" : labelOf(card);
  box.select();
  if (await ask(dialog)) editSpeaker(card, { action: here ? "name" : "rename", name: box.value });
});

onButton(".merge", async (button) => {
  const [card, dialog, list] = [cardOf(button), byId("merge-dialog"), byId("speaker-list")];
  dialog.querySelector("bdi").textContent = labelOf(card);
  for (const option of list.options) option.hidden = option.disabled = option.value === card.dataset.speaker;
  list.value = [...list.options].find((option) => !option.disabled).value;
  if (await ask(dialog)) editSpeaker(card, { action: "merge", into: list.value });
});

