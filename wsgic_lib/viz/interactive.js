// Each figure carries this script, so it wakes only the figures that are still asleep.
for (const figure of document.querySelectorAll(".wsgic-figure:not([data-awake])")) {
  figure.dataset.awake = "yes";
  const slider = figure.querySelector("input"), mine = figure.querySelector(".mine"), said = figure.querySelector("output");
  if (slider) {
    slider.addEventListener("input", () => {
      for (const part of figure.querySelectorAll("[data-step]")) part.hidden = part.dataset.step !== slider.value;
      slider.setAttribute("aria-valuetext", said.querySelector(":scope > :not([hidden])").textContent);
    });
    continue;
  }
  // Boxes are in inclusive pixels, as in boxes.py.
  const { size: [width, height], truth, start } = JSON.parse(figure.dataset.boxes);
  const area = ([x1, y1, x2, y2]) => Math.max(x2 - x1 + 1, 0) * Math.max(y2 - y1 + 1, 0);
  const clamp = (x, low, high) => Math.round(Math.min(Math.max(x, low), high));
  let box = start;
  const change = ([x1, y1, x2, y2], dx, dy, resize) => {
    dx = clamp(dx, resize ? x1 - x2 : -x1, width - 1 - x2);
    dy = clamp(dy, resize ? y1 - y2 : -y1, height - 1 - y2);
    box = resize ? [x1, y1, x2 + dx, y2 + dy] : [x1 + dx, y1 + dy, x2 + dx, y2 + dy];
    const shared = area(box.map((edge, n) => (n < 2 ? Math.max : Math.min)(edge, truth[n])));
    const iou = shared / (area(box) + area(truth) - shared);
    mine.style.inset = [box[1] / height, 1 - (box[2] + 1) / width, 1 - (box[3] + 1) / height, box[0] / width]
      .map((share) => `${100 * share}%`).join(" ");
    mine.style.width = mine.style.height = "auto";
    said.textContent = `Your box is (${box.join(", ")}). IoU = ${iou.toFixed(2)}: ${iou > 0.5 ? "right" : "wrong"}.`;
  };
  mine.addEventListener("pointerdown", (down) => {
    const before = box, scale = width / mine.parentElement.clientWidth, resize = down.target !== mine;
    mine.setPointerCapture(down.pointerId);
    mine.onpointermove = (to) => change(before, scale * (to.clientX - down.clientX), scale * (to.clientY - down.clientY), resize);
    mine.onlostpointercapture = () => (mine.onpointermove = null);
  });
  mine.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    event.stopPropagation(); // or the site would turn the page
    change(box, (way[0] * width) / 40, (way[1] * height) / 40, event.shiftKey);
  });
  change(box, 0, 0, false);
}
