"""What the page says about an element that a step names, and the plain locator that finds it too."""
