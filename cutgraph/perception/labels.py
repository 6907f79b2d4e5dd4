"""The words that pictures are compared with. Each bank is a comma-separated list; `tags` embeds them once."""


def _bank(text: str) -> tuple[str, ...]:
    return tuple(" ".join(label.split()) for label in text.split(","))


PLACES = _bank("""
    beach, sea, underwater, lake, river, waterfall, harbour, swimming pool, mountains, snowy mountains, ski slope,
    cliff, cave, desert, forest, jungle, meadow, farm, garden, park, playground, campsite, sky, outer space, village,
    city street, city skyline, old town, market, highway, country road, car park, bridge, railway station, airport,
    castle, ruins, temple, church, museum, amusement park, zoo, stadium, sports field, sports hall, gym, skate park,
    race track, concert stage, nightclub, restaurant, bar, shop, living room, kitchen, bedroom, bathroom, hallway,
    bare room, office, classroom, workshop, factory, hospital, studio, inside a car, rooftop, battlefield, tabletop
""")

PEOPLE = _bank("man, woman, child, baby, old man, old woman, couple, group of people, crowd, pedestrian, athlete")
ANIMALS = _bank("""
    dog, cat, horse, cow, sheep, pig, rabbit, squirrel, mouse, deer, bear, fox, lion, elephant, monkey, bird, parrot,
    duck, chicken, fish, dolphin, turtle, lizard, butterfly, insect, dragon, monster, robot
""")
VEHICLES = _bank("car, bus, truck, bicycle, motorcycle, train, boat, airplane, helicopter, rocket, hot air balloon")
SCENERY = _bank("tree, grass, leaves, rocks, clouds, stars, waves, snow, rain, road, door, furniture, building")
THINGS = _bank("""
    flowers, sun, moon, fire, fireworks, house, tower, statue, painting, food, cake, fruit, drink, ball, toy, balloons,
    gift, flag, sign, book, phone, computer, machine, tool, guitar, piano, drums, sword, gun, hands, clothes, tent,
    christmas tree
""")
ACTORS = PEOPLE + ANIMALS + VEHICLES
ENTITIES = ACTORS + SCENERY + THINGS
KINDS = {
    _bank("person, people, human, humans, someone, somebody, anyone, 人, 人们, 人物, 人类"): PEOPLE,
    _bank("animal, animals, creature, creatures, wildlife, 动物"): ANIMALS,
    _bank("vehicle, vehicles, 车, 车辆, 交通工具"): VEHICLES,
}
"""Words for a whole kind, which the model matches less well than the kind's members."""

ACTIONS = _bank("""
    standing, sitting, walking, running, jumping, falling, flying, climbing, hiking, swimming, surfing, skiing,
    skateboarding, cycling, driving, riding, sailing, dancing, singing, playing music, playing, playing football,
    playing basketball, playing tennis, exercising, fighting, shooting, hiding, talking, looking, smiling, laughing,
    crying, shouting, hugging, kissing, waving, celebrating, getting married, eating, drinking, cooking, shopping,
    working, reading, sleeping
""")
MOODS = _bank("""
    joyful, playful, peaceful, romantic, nostalgic, sad, tense, angry, frightening, mysterious, epic, energetic,
    everyday
""")

TIMES_OF_DAY = {
    "day": "outdoors in daylight",
    "sunset": "outdoors at sunset or sunrise",
    "night": "outdoors at night",
    "indoors": "indoors in a room",
}
SHOT_SIZES = {
    "an extreme wide shot of a distant landscape": 0.0,
    "an aerial view from far above": 0.0,
    "a wide view of a place, with small figures far away": 0.15,
    "a full-length shot of a whole body": 0.4,
    "a medium shot from the waist up": 0.6,
    "a close-up portrait of a face": 0.85,
    "an extreme close-up of a small detail": 1.0,
}

GRAPHICS = _bank("""
    a title card with large text, a film's title in big letters, white text on a black background,
    the end credits of a film, a scrolling list of names in the credits, closing credits with cartoon characters,
    a logo on a plain background, a studio's logo, a presentation slide with text, a page of text,
    a web address and a copyright notice, a subscribe button end screen, a blank black screen, a blank white screen,
    a plain colour background, television test colour bars
""")
EMPTY_SCENES = _bank("""
    an empty room with nobody in it, an empty hallway, an empty car park with no cars, an empty road with no traffic,
    bare asphalt, a bare floor, a blank wall, a ceiling, an empty table, bare ground, a featureless grey sky,
    a dark blurry picture of nothing
""")
OCCUPIED_SCENES = _bank("""
    a person standing in a room, a person standing in an empty room, a person seen from behind, a person in a hallway,
    a person in the dark, a car on an empty road, a car seen from above, an animal on the floor, a scenic landscape
""")
FACES = _bank("a photo of a face.")
APPEALING = _bank("""
    a beautiful cinematic shot, a stunning award-winning photo, a well-composed picture with lovely light,
    an expressive and memorable moment
""")
UNAPPEALING = _bank(
    "a dull boring snapshot, a blurry accidental photo, an ugly badly lit picture, security camera footage"
)
