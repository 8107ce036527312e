// Keep the timeline and the transcript of one recording in step with the player.
// The current line is the one being played. The selected line is the one that keys act on.

const SNAP_PIXELS = 4;
const SEEK_KEYS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5, PageDown: -60, PageUp: 60 };
const LINE_KEYS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const seek = byId("seek");
let rows = [];
let turns = []; // The timed rows, by start.
let current = null;
let selected = null;

function readRows() {
  rows = [...document.querySelectorAll(".turn")];
  turns = rows
    .filter((row) => row.dataset.at)
    .map((row) => ({ row, start: Number(row.dataset.at), end: Number(row.dataset.end) }))
    .sort((a, b) => a.start - b.start);
}

const rowAt = (time) => turns.findLast(({ start }) => start <= time + 0.01)?.row;

function inPanel(row) {
  const [box, panel] = [row, byId("lines")].map((each) => each.getBoundingClientRect());
  return box.top >= panel.top - 1 && box.bottom <= panel.bottom + 1;
}

// Once playback has left the selected line out of sight, keys act on the line that is being played.
const activeRow = () => (selected && (inPanel(selected) || !current || !inPanel(current)) ? selected : current);

// On a phone the page scrolls too, and only a jump that the reader asked for may move it.
function reveal(row, block = "center") {
  const [left, top] = [scrollX, scrollY];
  row.scrollIntoView({ block });
  scrollTo(left, top);
}

// The selected line is the transcript's one tab stop: the arrow keys move within it.
function select(row, focus = true) {
  selected?.classList.remove("selected");
  for (const stop of [selected, rows[0]]) stop?.setAttribute("tabindex", "-1");
  selected = row;
  selected?.classList.add("selected");
  (selected ?? rows[0])?.setAttribute("tabindex", "0");
  if (!row || !focus) return;
  row.focus({ preventScroll: true });
  if (!inPanel(row)) reveal(row);
  row.scrollIntoView({ block: "nearest" });
}

function show(time, jumped = false) {
  byId("timeline").style.setProperty("--now", `${clamp((100 * time) / seek.max, 0, 100)}%`);
  seek.value = time;
  seek.ariaValueText = byId("now").textContent = clock(time);
  // An excerpt's last moment may already belong to the next line.
  const row = !jumped && player.paused ? current : rowAt(Math.min(time, (excerpt?.end ?? Infinity) - 0.05));
  if (!row) return;
  // A reader who has scrolled away is left alone.
  if (!inPanel(row) && (jumped || (row !== current && current && inPanel(current)))) reveal(row);
  current?.classList.remove("current");
  (current = row).classList.add("current");
}

function goTo(time, play = true) {
  if (play) playFrom(time);
  else if (player) player.currentTime = time;
  show(time, true);
}

// In a long recording a turn is thinner than a pixel, so a near miss counts.
function clickedTurn(event, track) {
  const { left, width } = track.getBoundingClientRect();
  const time = ((event.clientX - left) / width) * seek.max;
  let [best, least] = [{ time, row: rowAt(time) }, (SNAP_PIXELS / width) * seek.max];
  for (const { start, end, row } of turns) {
    const distance = Math.max(start - time, time - end, 0);
    if (row.dataset.talker !== track.dataset.talker || distance >= least) continue;
    [best, least] = [{ time: distance ? start : time, row }, distance];
  }
  return best;
}

function onClick(event) {
  const [track, row, link] = [".track[data-talker]", ".turn", "a[data-at]"].map((each) => event.target.closest(each));
  if (track) {
    const turn = clickedTurn(event, track);
    goTo(turn.time);
    select(turn.row);
  } else if (row) {
    select(row);
    if (row.dataset.at && getSelection().isCollapsed) goTo(Number(row.dataset.at));
  } else if (link && seek) {
    event.preventDefault();
    goTo(Number(link.dataset.at));
    select(current);
  }
}

function onKey(event) {
  const { key, target } = event;
  if (!isPlainKey(event)) return;
  if (target === seek && key in SEEK_KEYS) {
    goTo(clamp(seek.valueAsNumber + SEEK_KEYS[key], 0, seek.max), false);
  } else if (key in LINE_KEYS && target !== seek && rows.length) {
    select(rows[clamp(rows.indexOf(activeRow()) + LINE_KEYS[key], 0, rows.length - 1)]);
  } else if (key === "Enter" && target.matches(".turn[data-at]")) {
    goTo(Number(target.dataset.at));
  } else return;
  event.preventDefault();
}

// `#t=65` is a time, and `#line=3` a line, counted from 0.
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const row = wanted.has("t") ? rowAt(Number(wanted.get("t"))) : rows[wanted.get("line")];
  const time = Number(wanted.get("t") ?? row?.dataset.at);
  if (seek && Number.isFinite(time)) goTo(time, false);
  if (row) select(row);
}

if (byId("transcript")) {
  readRows();
  select(null);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  byId("lines").addEventListener("focusin", ({ target }) => target.matches(".turn") && select(target, false));
  addEventListener("hashchange", followAddress);
  followAddress();
}

if (seek) {
  seek.addEventListener("input", () => goTo(seek.valueAsNumber, false));
  seek.addEventListener("click", () => goTo(seek.valueAsNumber));
  player?.addEventListener("timeupdate", () => show(player.currentTime));
  addEventListener("sample", ({ detail }) => show(detail, true));
}

if (byId("toggle")) {
  const refresh = () => {
    byId("toggle").classList.toggle("playing", !player.paused);
    player.hidden = !player.videoWidth;
  };
  for (const event of ["play", "pause", "emptied", "loadedmetadata"]) player.addEventListener(event, refresh);
  byId("toggle").addEventListener("click", toggle);
  refresh();
}

