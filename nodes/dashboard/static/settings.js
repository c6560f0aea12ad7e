// What a person has set for their controls, kept in the browser.

import { $ } from "./dom.js";

const KEY = "tiller.controls.1";

export const settings = {
  sensitivity: 1,
  "dead-zone": 0.1,
  pedals: {},
  ...JSON.parse(localStorage.getItem(KEY)),
};

export function saveSettings() {
  localStorage.setItem(KEY, JSON.stringify(settings));
}

for (const name of ["sensitivity", "dead-zone"]) {
  const slider = $(name),
    label = () => (slider.previousElementSibling.value = settings[name].toFixed(2));
  slider.value = settings[name];
  label();
  slider.oninput = () => {
    settings[name] = slider.valueAsNumber;
    label();
    saveSettings();
  };
  slider.onpointerup = () => slider.blur(); // The arrow keys go back to driving.
}
