// One media element serves the whole page. It is null where there is no audio.

const player = document.getElementById("player");
const trouble = document.getElementById("trouble");
let media = player?.getAttribute("src");
let sample = null; // The button whose sample is playing.

function setSample(button) {
  sample?.classList.remove("playing");
  sample = button;
  sample?.classList.add("playing");
}

// A file that cannot be played is reported by the element's own error event.
const resume = () => player.play().catch(() => {});

function playFrom(time, button = null) {
  if (!player) return;
  setSample(button);
  player.currentTime = time;
  resume();
}

function playSample(button) {
  if (button === sample) return player.pause();
  if (button.dataset.media !== media) {
    player.src = media = button.dataset.media;
    trouble.hidden = true;
  }
  playFrom(Number(button.dataset.from), button);
}

function reportTrouble() {
  setSample(null);
  trouble.querySelector("bdi").textContent = unescapeUrl(media);
  trouble.hidden = false;
}

if (player) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".sample");
    if (button) playSample(button);
  });
  // The element's own events are a quarter of a second apart, enough to let the next voice in.
  setInterval(() => sample && player.currentTime >= Number(sample.dataset.to) && player.pause(), 30);
  player.addEventListener("pause", () => player.paused && setSample(null));
  player.addEventListener("error", reportTrouble);
  // A video whose sound the browser cannot decode plays in silence, without an error.
  player.addEventListener("timeupdate", () => {
    if (player.played.length && (player.webkitAudioDecodedByteCount === 0 || player.mozHasAudio === false)) {
      reportTrouble();
    }
  });
  if (player.error) reportTrouble();
  trouble.querySelector("input").addEventListener("change", ({ target }) => {
    if (!target.files.length) return;
    player.src = URL.createObjectURL(target.files[0]);
    trouble.hidden = true;
  });
}
