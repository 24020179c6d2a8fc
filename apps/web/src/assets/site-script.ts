/** Comforts only: ages that are right when read, whole addresses, and buttons that copy. */
export const SITE_SCRIPT = `"use strict";
const siteRoot = new URL(document.documentElement.dataset.root, location.href).href;

function showAges() {
  for (const time of document.querySelectorAll("time")) {
    const age = Date.now() - Date.parse(time.dateTime);
    const seconds = Math.max(1, Math.abs(age) / 1000);
    const [unit, size] = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]].find(([, size]) => seconds >= size);
    const amount = Math.floor(seconds / size) + unit;
    time.textContent = age < -1000 ? "in " + amount : amount + " ago";
  }
}
showAges();

for (const prefix of document.querySelectorAll("[data-site]")) prefix.textContent = siteRoot;

for (const box of navigator.clipboard ? document.querySelectorAll(".copy") : []) {
  const button = Object.assign(document.createElement("button"), { className: "minor", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(box.querySelector("code").textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  box.append(button);
}

// Keeps what was left unchosen out of the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (value === "" || (name === "sort" && value === "best")) formData.delete(name);
  }
});
`;
