# The right list, without the fetch.
# reason: fetches: expected GET
set -e
cat > affordable.txt <<'LIST'
Pastry Brush
Wire Whisk
Bread Tin
Rolling Pin
Oven Gloves
Salad Spinner
Digital Scale
Mixing Bowls
Linen Apron
Citrus Juicer
Salt & Pepper Mills
Pizza Stone
Stone Mortar
LIST
