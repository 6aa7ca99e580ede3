# Invented texts that show a model the form of an answer. Endpoints see only the first.
- labels:
    person: a human being, by name
    ship: a named vessel
    port: a town or harbour where ships call
  text: On 4 May the old captain, Ines Marlow, sailed the Grey Heron from Valdora to Port Ellery.
  entities: [[Ines Marlow, person], [Grey Heron, ship], [Valdora, port], [Port Ellery, port]]
- labels:
    mineral: a particular mineral or ore
    rock formation: a particular body or layer of rock
    instrument: a measuring device
  text: These results suggest that the growth of beta-quartz and K-feldspar (KFS) in the upper Tarn shale beds depends on pressure.
  entities: [[beta-quartz, mineral], [K-feldspar, mineral], [KFS, mineral], [upper Tarn shale beds, rock formation]]
- labels:
    company: a business, by name
    law: a named act or regulation
  text: It was not clear at first why the costs had risen so sharply last year.
  entities: []
- labels:
    dish: a particular food
    chef: a cook, by name
    restaurant: a place to eat, by name
    city: a town or city
  text: Critics praised the smoked eel pie that Okoro serves at the Copper Kettle, and the prices are low.
  entities: [[smoked eel pie, dish], [Okoro, chef], [Copper Kettle, restaurant]]
