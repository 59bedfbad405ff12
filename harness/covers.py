"""Reading an element's cover from its computed style, as a page could."""

# "hidden" awaits its verdict. "grey" and "blurred" are flagged, or cannot be judged.
COVER_OF = """((element) => {
  const style = getComputedStyle(element);
  if (!style.getPropertyValue("--edgeveil-shift")) {
    return style.filter.includes("saturate(0.5)") ? "blurred" : "shown";
  }
  return style.backgroundColor.includes("118, 118, 118") ? "grey" : "hidden";
})"""
