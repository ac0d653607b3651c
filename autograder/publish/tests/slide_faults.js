// Evaluated in a deck. Gives a sentence for each slide that overflows, is too small to read, or is badly formed.
(async () => {
  await playerReady;
  toggleView("overview");
  document.body.style.setProperty("--scale", "1");

  const smallestFigureScale = 1.25; // a drawing's letters are 14 pixels high
  const bottomMargin = 30;
  const faults = [];
  deck.forEach(({page, notes, steps}, index) => {
    const slide = page.querySelector(".slide");
    const fault = text => faults.push(`slide ${index + 1} (${slide.id}) ${text}`);
    const all = selector => [...slide.querySelectorAll(selector)];
    const edge = slide.getBoundingClientRect();

    let below = 0;
    let beside = 0;
    for (const part of all(":not(svg *, .katex *), .katex-html > *")) {
      const box = part.getBoundingClientRect();
      if (box.width === 0 || box.height === 0) continue;
      const column = part.parentElement.closest(".column")?.getBoundingClientRect();
      const right = Math.max(box.right, part.matches("p, li, .line") ? box.left + part.scrollWidth : 0);
      below = Math.max(below, box.bottom - (edge.bottom - bottomMargin), edge.top - box.top);
      beside = Math.max(beside, right - (column ? column.right + 12 : edge.right - 24));
      if (column && part.matches("p, li, pre, table")) below = Math.max(below, box.bottom - column.bottom - 14);
    }
    if (below > 1) fault(`is ${Math.ceil(below)} px too tall`);
    if (beside > 1) fault(`is ${Math.ceil(beside)} px too wide`);

    for (const figure of all(".figure")) {
      const box = figure.getBoundingClientRect();
      const own = figure.viewBox?.baseVal ?? {width: figure.naturalWidth, height: figure.naturalHeight};
      const scale = Math.min(box.width / own.width, box.height / own.height);
      if (!own.width) fault("has a picture that does not load");
      else if (scale < smallestFigureScale) fault(`shows a figure at ${scale.toFixed(2)}x, which is too small`);
    }

    const error = page.querySelector(".katex-error, .katex [style*='204, 0, 0']"); // KaTeX's red
    if (error) fault(`has bad TeX: ${error.textContent}`);
    if (all(".build").some(build => stepsOfBuild(build).length === 0)) fault("has a build with no steps");
    if (all("p, li").some(it => /:::|\. \. \./.test(it.textContent))) fault("shows ::: or . . . as text");
    if (index > 0 && !/^\s*[\d.]+ min\./.test(notes[0]?.textContent)) fault('has no notes that begin "N min."');
    for (const ask of all(".ask")) {
      const follows = part => ask.compareDocumentPosition(part) === Node.DOCUMENT_POSITION_FOLLOWING;
      const isAnswer = step => !step.adds.includes(ask) && step.adds.some(follows);
      if (!steps.some(isAnswer)) fault("has an Ask with no answer on a later step");
    }
  });
  toggleView();
  return faults;
})();
