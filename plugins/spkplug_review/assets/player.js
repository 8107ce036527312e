// One media element serves the whole page. It is null where there is no audio.

const LARGEST_HASHED = 2 ** 29; // Bytes. A browser can hash a file only in one piece.
const byId = (id) => document.getElementById(id);
const player = byId("player");
const trouble = byId("trouble");
let source = player?.getAttribute("src");
let excerpt = null; // What is playing, if it stops by itself: { end, button }.

function clock(time) {
  const [hours, minutes, seconds] = [time / 3600, (time / 60) % 60, time % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
}

function setExcerpt(next) {
  excerpt?.button?.classList.remove("playing");
  excerpt = next;
  excerpt?.button?.classList.add("playing");
}

// A file that cannot be played is reported by the element's own error event.
const resume = () => player.play().catch(() => {});
const toggle = () => (player.paused ? resume() : player.pause());

function playFrom(time, next = null) {
  if (!player) return;
  setExcerpt(next);
  player.currentTime = time;
  resume();
}

function playSample(button) {
  const { audio, duration, from, to } = button.dataset;
  if (audio !== source) {
    player.src = source = audio;
    player.dataset.duration = duration;
    trouble.hidden = true;
  }
  playFrom(Number(from), { end: Number(to), button });
  dispatchEvent(new CustomEvent("sample", { detail: Number(from) }));
}

function warn(text) {
  trouble.firstElementChild.textContent = text;
  trouble.hidden = false;
}

function reportFailure() {
  setExcerpt(null);
  const file = player.src.startsWith("blob:") ? "that file" : new URLSearchParams(`=${source}`).get("");
  warn(`This browser cannot play ${file}. It may have moved, or be in a format that browsers lack.`);
  dispatchEvent(new Event("unplayable"));
}

// A converted copy has other bytes, but the same length.
function checkLength() {
  const [found, wanted] = [player.duration, Number(player.dataset.duration)];
  if (Number.isFinite(found) && Math.abs(found - wanted) > 2 + wanted / 200) {
    warn(`This may be the wrong file: it lasts ${clock(found)}, but the analysed one lasted ${clock(wanted)}.`);
  }
}

async function choose(file) {
  player.src = URL.createObjectURL(file);
  trouble.hidden = true;
  if (!player.dataset.hash || !crypto.subtle || file.size > LARGEST_HASHED) return;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await file.arrayBuffer()));
  const hash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hash !== player.dataset.hash && trouble.hidden) {
    warn(`${file.name} is not the file that was analysed. The times fit only if it is a converted copy.`);
  }
}

const isTyping = ({ target }) => target.closest("[type=text], textarea, select, dialog") !== null;
const isPlainKey = (event) => !(event.altKey || event.ctrlKey || event.metaKey || isTyping(event));

addEventListener("keydown", (event) => {
  if (!isPlainKey(event) || event.defaultPrevented) return;
  const key = event.key.toLowerCase();
  // Space must not press Undo again, only because that was the last thing clicked.
  const pausing = key === "k" || (key === " " && !event.target.matches(".sample, summary, [type=file]"));
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (pausing && player?.src) toggle();
  else if (control && !event.repeat) control.click();
  else return;
  event.preventDefault();
});

if (player) {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".sample");
    if (button && button === excerpt?.button) player.pause();
    else if (button) playSample(button);
  });
  // The element's own events are a quarter of a second apart, enough to let the next voice in.
  setInterval(() => excerpt && player.currentTime >= excerpt.end && player.pause(), 30);
  player.addEventListener("pause", () => player.paused && setExcerpt(null));
  player.addEventListener("error", reportFailure);
  player.addEventListener("loadedmetadata", checkLength);
  // A video whose sound the browser cannot decode plays in silence, without an error.
  player.addEventListener("timeupdate", () => {
    const silent = player.webkitAudioDecodedByteCount === 0 || player.mozHasAudio === false;
    if (player.videoWidth && player.played.length && silent) reportFailure();
  });
  trouble.querySelector("input").addEventListener("change", ({ target }) => target.files[0] && choose(target.files[0]));
  // The file may have loaded, or failed, before this script ran.
  addEventListener("DOMContentLoaded", () => (player.error ? reportFailure() : checkLength()));
}

