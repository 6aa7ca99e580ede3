# Invented texts that show a model the form of an answer. Endpoints see only the first.
# Labels repeat, go unused and come out of order, since a small model copies any pattern that it finds.
- labels:
    port: a town or harbour where ships call
    ship: a named vessel
    person: a human being, by name
    company: a business, by name
  text: On 4 May the old captain, Ines Marlow, sailed the Grey Heron from Valdora to Port Ellery.
  entities: [[Ines Marlow, person], [Grey Heron, ship], [Valdora, port], [Port Ellery, port]]
- labels:
    law: a named act or regulation
    court: a named court
  text: It was not clear at first why the costs had risen so sharply last year.
  entities: []
- labels:
    instrument: a measuring device
    rock: a kind or body of rock
    fossil: the remains of a species
    mineral: a particular mineral or ore
  text: These results suggest that beta-quartz formation and growth of K-feldspar (KFS) in fine marine shales depend on heat and on Mg-calcite levels.
  entities: [[beta-quartz, mineral], [K-feldspar, mineral], [KFS, mineral], [fine marine shales, rock], [Mg-calcite, mineral]]
- labels:
    chef: a cook, by name
    city: a town or city
    restaurant: a place to eat, by name
    dish: a particular food
  text: Critics praised the smoked eel pie at the Copper Kettle, and the prices are low.
  entities: [[smoked eel pie, dish], [Copper Kettle, restaurant]]
