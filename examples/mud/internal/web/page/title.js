// The picture behind the login form, made from the same messages as the game.

import * as p from "./protocol.js"
import {View} from "./view.js"

const ground = {"^": "tree", ".": "grass", "*": "flowers", ":": "road", "~": "water", "=": "bridge", "#": "wall", "_": "floor", "+": "door", "!": "lamp"}

const picture = `
^^^^^.^^..^.:..^^.^^~~^^^
^^^..^......:....^..~~.^^
^^.#####.*..:..*....~~..^
^..#___#...!:!......~~*.^
^*.#___#..:::::..^..~~..^
^..##+##..:::::....*~~.^^
^....:..*.:::::....!~~..^
::::::::::::::::::::==:::
^..!......:::::.....~~..^
^.....^...:::::..*..~~.^^
^^.**.......:......~~~..^
^..*...^...!:!.....~~..*^
^^......*...:...^..~~...^
^^^.^.......:.*...~~~.^^^
^^^^^^.^^.^.:.^^^.~~^^^^^`.trim().split("\n")

const cast = [["elder", 5, 4], ["villager", 6, 7], ["goose", 18, 9], ["goose", 17, 5], ["rat", 6, 11], ["owl", 18, 2], ["sign", 10, 2], ["toad", 17, 12]]

export function titleView() {
  const view = new View(null)
  const tiles = [...picture.join("")].map(mark => p.tiles.findIndex(t => t.name === ground[mark]))
  view.apply({name: p.MSG_UPDATE_MAP, value: {x: 12, y: 7, width: 25, height: 15, layers: [tiles]}})
  cast.forEach(([name, x, y], id) =>
    view.apply({name: p.MSG_ADD_ENTITY, id, value: {name: "", x, y, image: p.images.findIndex(i => i.name === name)}}))
  return view
}
