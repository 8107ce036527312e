// Keep the timeline and the transcript of one recording in step with the player.

const SNAP_PIXELS = 4;
const SEEK_KEYS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5, PageDown: -60, PageUp: 60 };
const TURN_KEYS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function clock(time) {
  const [hours, minutes, seconds] = [time / 3600, (time / 60) % 60, time % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
}

function inView(element) {
  const [box, panel] = [element, element.closest(".scroll")].map((each) => each.getBoundingClientRect());
  return box.bottom > Math.max(panel.top, 0) && box.top < Math.min(panel.bottom, innerHeight);
}

function followRecording(timeline) {
  const seek = document.getElementById("seek");
  const duration = Number(seek.max);
  const turns = Array.from(document.querySelectorAll(".turn[data-at]"), (row) => ({
    row,
    start: Number(row.dataset.at),
    end: Number(row.dataset.end),
    talker: row.dataset.talker,
  })).sort((a, b) => a.start - b.start);
  let current = null;
  let tabStop = null;

  // One tab stop for the whole transcript: the arrow keys move within it.
  function makeTabStop(turn) {
    tabStop?.setAttribute("tabindex", "-1");
    tabStop = turn.row.firstElementChild;
    tabStop.tabIndex = 0;
  }

  function show(time, reveal = false) {
    timeline.style.setProperty("--now", `${clamp((100 * time) / duration, 0, 100)}%`);
    seek.value = time;
    seek.ariaValueText = document.getElementById("now").textContent = clock(time);
    const turn = turns.findLast(({ start }) => start <= time + 0.01);
    if (!turn) return;
    const panel = turn.row.closest(".scroll");
    // A reader who has scrolled away is left alone, and so is a page that scrolls as a whole.
    if (reveal && panel.scrollHeight > panel.clientHeight && !inView(turn.row)) {
      turn.row.scrollIntoView({ block: "center" });
    } else if (turn !== current && current && inView(current.row)) {
      turn.row.scrollIntoView({ block: "nearest" });
    }
    if (turn === current) return;
    current?.row.classList.remove("current");
    (current = turn).row.classList.add("current");
    if (document.activeElement !== tabStop) makeTabStop(turn);
  }

  function goTo(time, play = true) {
    if (play) playFrom(time);
    else if (player) player.currentTime = time;
    show(time, true);
  }

  // In a long recording a turn is thinner than a pixel, so a near miss counts.
  function timeOfClick(event, track) {
    const { left, width } = track.getBoundingClientRect();
    const time = ((event.clientX - left) / width) * duration;
    let [best, least] = [time, (SNAP_PIXELS / width) * duration];
    for (const { start, end, talker } of turns) {
      const distance = Math.max(start - time, time - end, 0);
      if (talker === track.dataset.talker && distance < least) [best, least] = [distance ? start : time, distance];
    }
    return best;
  }

  document.addEventListener("click", (event) => {
    const track = event.target.closest(".track[data-talker]");
    const moment = event.target.closest("[data-at]");
    const selecting = !event.target.closest("button") && !getSelection().isCollapsed;
    if (track) goTo(timeOfClick(event, track));
    else if (moment && !selecting) goTo(Number(moment.dataset.at));
  });
  seek.addEventListener("input", () => goTo(seek.valueAsNumber, false));
  seek.addEventListener("click", () => goTo(seek.valueAsNumber));

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || target.matches("[type=text], select")) return;
    const row = target.closest(".turn");
    if (target === seek && key in SEEK_KEYS) {
      goTo(clamp(seek.valueAsNumber + SEEK_KEYS[key], 0, duration), false);
    } else if (turns.length && key in TURN_KEYS && (row || target === document.body)) {
      const from = turns.findIndex((turn) => turn.row === (row ?? current?.row));
      makeTabStop(turns[clamp(from + TURN_KEYS[key], 0, turns.length - 1)]);
      tabStop.focus();
    } else if (player && (key.toLowerCase() === "k" || (key === " " && !target.matches("button, summary, [type=file]")))) {
      toggle();
    } else return;
    event.preventDefault();
  });

  if (turns.length) makeTabStop(turns[0]);
  player?.addEventListener("timeupdate", () => show(player.currentTime));
}

function toggle() {
  if (player.paused) resume();
  else player.pause();
}

const toggleButton = document.getElementById("toggle");
if (toggleButton) {
  const refresh = () => {
    toggleButton.classList.toggle("playing", !player.paused);
    player.hidden = !player.videoWidth;
  };
  for (const event of ["play", "pause", "loadedmetadata"]) player.addEventListener(event, refresh);
  toggleButton.addEventListener("click", toggle);
  refresh();
}
if (document.getElementById("timeline")) followRecording(document.getElementById("timeline"));
