// The box that gives the `enroll` command for a typed name.

const onWindows = navigator.userAgent.includes("Windows");
const shellChoice = document.getElementById("shell");

function unescapeUrl(url) {
  return url.replace(/(%[0-9a-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16))),
  );
}

// The page holds only relative paths. Opened from disk, it knows where it is, so the command works anywhere.
function localPath(relativeUrl) {
  if (location.protocol !== "file:") return `./${unescapeUrl(relativeUrl)}`;
  const url = new URL(relativeUrl, location.href);
  const path = unescapeUrl(url.pathname).replace(/(.)\/$/, "$1");
  return onWindows ? (url.host ? `//${url.host}${path}` : path.slice(1)).replaceAll("/", "\\") : path;
}

function showCommand(box) {
  const name = box.querySelector("input").value.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const { result, speaker, voices, named } = box.dataset;
  const what = [localPath(result), speaker, name];
  const where = ["--voices", voices ? localPath(voices) : "voices"];
  const looksLikeOption = what.some((word) => word.startsWith("-"));
  const words = looksLikeOption ? [...where, "--", ...what] : [...what, ...where];
  box.querySelector("code").textContent = SHELLS[shellChoice.value](["spkplug", "enroll", ...words]);
  box.querySelector(".copy").textContent = "Copy";
  // For someone who has a name, the empty name is a correction too.
  box.querySelector(".command").hidden = !name && named === undefined;
}

async function copyCommand(box) {
  const [code, button] = [box.querySelector("code"), box.querySelector(".copy")];
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
}

for (const box of document.querySelectorAll(".enroll")) {
  const input = box.querySelector("input");
  input.addEventListener("input", () => showCommand(box));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing && !box.querySelector(".command").hidden) copyCommand(box);
  });
  box.querySelector(".copy").addEventListener("click", () => copyCommand(box));
  for (const guess of box.querySelectorAll(".guess")) {
    guess.addEventListener("click", () => {
      input.value = guess.value;
      showCommand(box);
      input.focus();
    });
  }
}

if (shellChoice) {
  const showAll = () => document.querySelectorAll(".enroll").forEach(showCommand);
  if (onWindows) shellChoice.value = "powershell";
  shellChoice.addEventListener("change", showAll);
  // By then the browser has restored what was typed before a reload.
  addEventListener("pageshow", showAll);
}
