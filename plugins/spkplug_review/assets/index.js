// Evidence from another recording links to the index, which knows where that recording's page is.

function forwardToRecording() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (!wanted.has("in")) return;
  const links = [...document.querySelectorAll("a[data-name]")].filter((a) => a.dataset.name === wanted.get("in"));
  for (const link of links) link.hash = `t=${Number(wanted.get("t"))}`;
  if (links.length === 1) return location.replace(links[0].href);
  const notice = byId("elsewhere");
  const verdict = links.length ? "Several recordings are" : "No recording here is";
  notice.append(`${verdict} called ${wanted.get("in")}. `, ...links.flatMap((link) => [link.cloneNode(true), " "]));
  notice.hidden = false;
}

if (byId("index")) forwardToRecording();

