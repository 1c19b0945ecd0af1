"""What the made-up study of the report's tests is called and looks like."""

SCRIPT, FORMULA = "</script><script>window.hacked=1</script><img src=x>", "=SUM(A1)"
CITY, RURAL = "Kreisfreie Stadt", "Landkreis"
NAMES = {
    "01001": ("Flensburg, Stadt", CITY),
    "01002": (SCRIPT, CITY),
    "01003": (FORMULA, CITY),
    "06531": ("Gießen", RURAL),
    "06611": ("Kreisfreie Stadt Kassel", CITY),
    "06633": ("Kassel", RURAL),
    "07315": ("Stadt Mainz", CITY),
    "07339": ("Mainz-Bingen", RURAL),
    "08211": ("Baden-Baden", "Stadtkreis"),
    "09162": ("München, Landeshauptstadt", CITY),
    "09184": ("München, Kreis", RURAL),
}


def square(key, x, y, side):
    ring = [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"label": "?", "code": key}, "geometry": geometry}
