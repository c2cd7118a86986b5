"""Made-up print for packages: fronts with a brand and a picture, and backs with small print."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sofar_agent.perception.naming.vocabulary import NAMES
from sofar_agent.sim.generators.paint import BLACK, BRIGHT, WHITE, Colour

WORDS = sorted(
    {word for name in NAMES for word in name.split() if len(word) > 2}
    | {"original", "classic", "fresh", "natural", "crunchy", "new", "light", "extra", "organic", "premium"}
)
FONT_FILES = ("DejaVuS*[dfesn].ttf", "STIXGeneral*.ttf", "cm[brst]*10.ttf")
Box = tuple[float, float, float, float]


class Printer:
    """Draws the panels of one package, all in its own colours."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.ground = self._colour()
        self._brand = self._words(int(rng.choice([1, 1, 2])))

    def front(self, width: int, height: int) -> Image.Image:
        rng, panel = self._rng, self._backdrop(width, height)
        if rng.random() < 0.8:
            self._picture(panel, rng.uniform(0.3, 0.7) * width, rng.uniform(0.45, 0.8) * height)
        top = rng.uniform(0.03, 0.35) if rng.random() < 0.85 else rng.uniform(0.4, 0.6)
        for line in range(rng.integers(1, 5)):
            share = rng.uniform(0.14, 0.34) if line == 0 else rng.uniform(0.05, 0.15)
            half = rng.uniform(0.3, 0.48) if line == 0 else rng.uniform(0.15, 0.42)
            box = ((0.5 - half) * width, top * height, (0.5 + half) * width, (top + share) * height)
            self._headline(panel, self._words(int(rng.integers(1, 3))) if line else self._brand, box)
            top += share + rng.uniform(0, 0.15)
        self._small_print(panel, (0.08 * width, 0.92 * height, rng.uniform(0.4, 0.9) * width, height), WHITE)
        return panel

    def back(self, width: int, height: int) -> Image.Image:
        """Columns of small print, tables and a bar code. Some run sideways, as they do on cans."""
        rng = self._rng
        if rng.random() < 0.15:
            return self._columns(height, width).rotate(rng.choice([90, 270]), expand=True)
        return self._columns(width, height)

    def flap(self, width: int, height: int, *, is_top: bool) -> Image.Image:
        panel = self._backdrop(width, height)
        box = (0.2 * width, 0.2 * height, 0.8 * width, 0.8 * height)
        if self._rng.random() < (0.7 if is_top else 0.2):
            self._headline(panel, self._brand, box)
        elif not is_top:
            self._bar_code(panel, (0.15 * width, 0.2 * height, 0.5 * width, 0.8 * height))
        return panel

    def wrap(self, width: int, height: int) -> Image.Image:
        """All the way round a can or a bottle, with the middle of the front a quarter of the way along."""
        front = int(width * self._rng.uniform(0.3, 0.5))
        band = Image.new("RGB", (width, height))
        band.paste(self.front(front, height))
        band.paste(self.back(width - front, height), (front, 0))
        return Image.fromarray(np.roll(np.asarray(band), width // 4 - front // 2, axis=1))

    def _columns(self, width: int, height: int) -> Image.Image:
        rng, panel = self._rng, self._backdrop(width, height)
        pen, count = ImageDraw.Draw(panel), max(1, round(width / height / rng.uniform(0.35, 0.9)))
        for left, right in zip(
            np.arange(count) * width / count + 4, np.arange(1, count + 1) * width / count - 4, strict=True
        ):
            top = rng.uniform(0.02, 0.1) * height
            while top < 0.85 * height and left < right:
                kind = rng.choice(
                    ["heading", "text", "table", "code", "picture"], p=[0.25, 0.35, 0.22, 0.08, 0.1]
                )
                bottom = min(top + height * (0.08 if kind == "heading" else rng.uniform(0.2, 0.55)), height)
                box = (left, top, right, bottom)
                if kind == "heading":
                    self._headline(panel, self._words(2), box)
                elif kind == "code":
                    self._bar_code(panel, box)
                elif kind == "picture":
                    self._picture(panel, (left + right) / 2, (top + bottom) / 2, 0.4)
                else:
                    if kind == "table":
                        pen.rectangle(box, WHITE, BLACK)
                        for y in np.arange(top, bottom, rng.uniform(8, 16)):
                            pen.line((left, y, right, y), BLACK, int(rng.choice([1, 1, 1, 3])))
                    self._small_print(panel, box, BLACK if kind == "table" else self._ink(self.ground))
                top = bottom + 3
        return panel

    def _backdrop(self, width: int, height: int) -> Image.Image:
        rng, panel = self._rng, Image.new("RGB", (width, height), self.ground)
        for _ in range(rng.integers(0, 3)):
            edge, slope = rng.uniform(0, height), rng.normal(0, 0.1) * height * (rng.random() < 0.4)
            other = rng.choice([0, height, edge + 0.06 * height])
            corners = [(0, edge - slope), (width, edge + slope), (width, other), (0, other)]
            ImageDraw.Draw(panel).polygon(corners, self._colour())
        return panel

    def _headline(self, panel: Image.Image, text: str, box: Box) -> None:
        """Lettering stretched to fill a box, at times outlined, tilted or on a badge."""
        rng, ground = self._rng, self.ground
        if rng.random() < 0.4:
            ground = self._colour()
            pen = ImageDraw.Draw(panel)
            (pen.ellipse if rng.random() < 0.5 else pen.rectangle)(
                np.add(box, (-6, -5, 6, 5)).tolist(), ground
            )
        font, stroke = self._font(40), int(rng.choice([0, 0, 1, 2, 3]))
        left, top, right, bottom = font.getbbox(text, stroke_width=stroke)
        letters, ink = Image.new("RGBA", (int(right - left) + 1, int(bottom - top) + 1)), self._ink(ground)
        edge = ink if stroke < 3 and rng.random() < 0.6 else self._ink(ink)
        ImageDraw.Draw(letters).text((-left, -top), text, ink, font, stroke_width=stroke, stroke_fill=edge)
        width, height = box[2] - box[0], box[3] - box[1]
        natural = letters.height * width / letters.width
        size = (min(width, 1.6 * height * letters.width / letters.height), min(height, 2.2 * natural))
        letters = letters.resize((max(int(size[0]), 1), max(int(size[1]), 1)), Image.Resampling.BILINEAR)
        if rng.random() < 0.25:
            letters = letters.rotate(rng.uniform(-4, 14), Image.Resampling.BILINEAR, expand=True)
        corner = (int(box[0] + box[2] - letters.width) // 2, int(box[1] + box[3] - letters.height) // 2)
        panel.paste(letters, corner, letters)

    def _small_print(self, panel: Image.Image, box: Box, ink: Colour) -> None:
        size = int(self._rng.integers(6, 11))
        font, pen = self._font(size), ImageDraw.Draw(panel)
        line = self._words(12)[: max(int((box[2] - box[0]) / size * 1.8), 1)]
        for y in np.arange(box[1], box[3] - size, 1.2 * size):
            line = line[7:] + line[:7]
            pen.text((box[0] + 2, y), line[: int(len(line) * self._rng.uniform(0.6, 1.3))], ink, font)

    def _bar_code(self, panel: Image.Image, box: Box) -> None:
        pen = ImageDraw.Draw(panel)
        pen.rectangle(box, WHITE)
        for x in np.arange(box[0] + 4, box[2] - 4, 4):
            pen.line((x, box[1] + 3, x, box[3] - 5), BLACK, int(self._rng.integers(1, 4)))

    def _picture(self, panel: Image.Image, x: float, y: float, scale: float = 1) -> None:
        """A heap of shaded lumps, which stands for a photograph of the contents."""
        rng, pen = self._rng, ImageDraw.Draw(panel)
        reach, base = min(panel.size) * rng.uniform(0.15, 0.4) * scale, np.array(self._colour())
        lump = reach * rng.uniform(0.12, 0.6)
        for centre in rng.normal((x, y), 0.45 * reach, (int(3 * (reach / lump) ** 1.5), 2)):
            tint, radii = base + rng.normal(0, 25, 3), lump * rng.uniform(0.6, 1.2, 2)
            for shrink in (1, 0.85, 0.6, 0.3):
                middle = centre - (0, (1 - shrink) * 0.4 * radii[1])
                shade = tuple((tint * (1.25 - 0.6 * shrink)).clip(0, 255).astype(int).tolist())
                pen.ellipse([*(middle - shrink * radii), *(middle + shrink * radii)], shade)

    def _words(self, count: int) -> str:
        text = " ".join(WORDS[index] for index in self._rng.integers(len(WORDS), size=count))
        return (text.upper(), text.title(), text.title(), text)[self._rng.integers(4)]

    def _font(self, size: int) -> ImageFont.FreeTypeFont:
        return _load_font(_font_files()[self._rng.integers(len(_font_files()))], size)

    def _colour(self) -> Colour:
        usual = (*BRIGHT, WHITE, WHITE, BLACK)[self._rng.integers(len(BRIGHT) + 3)]
        red, green, blue = (usual + self._rng.normal(0, 22, 3)).clip(0, 255).astype(int).tolist()
        return red, green, blue

    def _ink(self, ground: Colour) -> Colour:
        """A colour that shows on another."""
        return max((self._colour() for _ in range(3)), key=lambda ink: abs(sum(ink) - sum(ground)))


@cache
def _font_files() -> list[Path]:
    """Matplotlib, which training needs anyway, brings a range of them."""
    import matplotlib

    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    files = {file for pattern in FONT_FILES for file in folder.glob(pattern)}
    return sorted(file for file in files if "Display" not in file.name and "cmsy" not in file.name)


@lru_cache(maxsize=256)
def _load_font(file: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)
