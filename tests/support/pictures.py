"""Looking at a screenshot, with the browser's own decoder."""

COLOUR_JS = """async ([source, x, y]) => {
    const image = Object.assign(new Image(), {src: source});
    await image.decode();
    const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return [...canvas.getImageData(x, y, 1, 1).data].slice(0, 3);
}"""


def colour_at(page, jpeg_base64, x, y):
    return page.evaluate(COLOUR_JS, [f"data:image/jpeg;base64,{jpeg_base64}", x, y])
