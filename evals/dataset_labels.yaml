# Each benchmark's labels. A description says what the label means and quotes nothing from the data.

genia:
  DNA: a gene, or a named region or sequence of DNA
  RNA: a transcript or another RNA molecule
  cell_line: a population of cells that is grown in culture
  cell_type: a kind of cell as it occurs in the body
  protein: a protein, or a family, complex or part of proteins

wikigold:
  LOC: the name of a country, town, region or other place
  MISC: any other name, such as that of a nationality, event, work or product
  ORG: the name of a company, institution, team or other group
  PER: the name of a person

germeval:
  LOC: the name of a country, town, region or other place
  ORG: the name of a company, institution, team or other group
  OTH: {prompt_name: miscellaneous, description: "any other name, such as that of an event, work or product"}
  PER: the name of a person

wnut17:
  corporation: the name of a company
  creative-work: {prompt_name: creative work, description: "the title of a song, film, book, show or game"}
  group: the name of a band, team or other group that is not a company
  location: the name of a country, town, venue or other place
  person: the name of a real or fictional person
  product: the name of something that is made and sold, or of a service

bionlp11:
  Chemical: {prompt_name: chemical, description: a small molecule or ion}
  Organism: {prompt_name: organism, description: "a species or strain, whether pathogen or host"}
  Protein: {prompt_name: protein, description: the name of a gene or of its product}
  Regulon-operon: {prompt_name: regulon or operon, description: a set of genes that are regulated together}

conll03:
  location: the name of a country, town, region or other place
  misc: any other name, such as that of a nationality, event, work or product
  organisation: the name of a company, institution, team or other group
  person: the name of a person

crossner-ai:
  algorithm: a method, model or procedure of computing
  conference: a scientific meeting or journal
  country: &country the name of a sovereign state
  field: an area of research
  location: &location the name of a place that is not a country
  metrics: {prompt_name: metric, description: a measure by which results are judged}
  misc: &misc a name that fits no other label
  organisation: &organisation the name of a company, institution or other body that fits no other label
  person: the name of a person who is not a researcher
  product: a system, machine or piece of software
  programlang: {prompt_name: programming language, description: a language in which software is written}
  researcher: the name of a person who does research
  task: a problem that a system is built to solve
  university: &university the name of an institution of higher education

crossner-literature:
  award: &award the name of a prize or honour
  book: the title of a novel or other book
  country: *country
  event: &event the name of a festival, war, contest or other occasion
  literarygenre: {prompt_name: literary genre, description: a form or kind of writing}
  location: *location
  magazine: the title of a periodical
  misc: *misc
  organisation: *organisation
  person: the name of a person who is not a writer
  poem: the title of a work in verse
  writer: the name of an author or poet

crossner-music:
  album: the title of a released collection of recordings
  award: *award
  band: the name of a group of musicians
  country: *country
  event: *event
  location: *location
  misc: *misc
  musicalartist: {prompt_name: musical artist, description: "the name of one singer, player or composer"}
  musicalinstrument: {prompt_name: musical instrument, description: a device that is played to make music}
  musicgenre: {prompt_name: music genre, description: a style of music}
  organisation: *organisation
  person: the name of a person who is not a musician
  song: the title of a single piece of music

crossner-politics:
  country: *country
  election: the name of one particular vote for office
  event: the name of a war, movement or other occasion that is not an election
  location: *location
  misc: *misc
  organisation: *organisation
  person: the name of a person who is not a politician
  politicalparty: {prompt_name: political party, description: the name of a group that stands for election}
  politician: the name of a person who holds or seeks public office

crossner-science:
  academicjournal: {prompt_name: academic journal, description: the title of a scholarly periodical}
  astronomicalobject: {prompt_name: astronomical object, description: the name of a body in space}
  award: *award
  chemicalcompound: {prompt_name: chemical compound, description: a substance made of several elements}
  chemicalelement: {prompt_name: chemical element, description: a substance of the periodic table}
  country: *country
  discipline: a branch of science
  enzyme: a protein that speeds up a reaction
  event: *event
  location: *location
  misc: *misc
  organisation: *organisation
  person: the name of a person who is not a scientist
  protein: a protein that is not an enzyme
  scientist: the name of a person who works in science
  theory: a named scientific law or explanation
  university: *university

mit-movie:
  ACTOR: the name of a performer in a film
  CHARACTER: the name of a role in a film
  DIRECTOR: the name of a person who directs films
  GENRE: a kind of film
  PLOT: {prompt_name: plot, description: what a film is about}
  RATING: a certificate that says which ages a film suits
  RATINGS_AVERAGE: {prompt_name: average rating, description: how highly viewers score a film}
  REVIEW: an opinion of a film, or a request for one
  SONG: {prompt_name: song, description: a piece of music in a film}
  TITLE: the name of a film
  TRAILER: a word for a short extract that advertises a film
  YEAR: {prompt_name: year, description: when a film came out}

mit-restaurant:
  Amenity: {prompt_name: amenity, description: "a feature, service or mood that a restaurant offers"}
  Cuisine: {prompt_name: cuisine, description: a style of cooking or kind of eating place}
  Dish: {prompt_name: dish, description: a particular food or drink}
  Hours: {prompt_name: hours, description: when a restaurant serves}
  Location: {prompt_name: location, description: "where a restaurant is, or how far away"}
  Price: {prompt_name: price, description: how much a meal costs}
  Rating: {prompt_name: rating, description: how well a restaurant is thought of}
  Restaurant_Name: {prompt_name: restaurant name, description: what an eating place is called}

fabner:
  APPL: {prompt_name: application, description: an industry or use that a part is made for}
  BIOP: {prompt_name: biomedical term, description: a term from biology or medicine}
  CHAR: {prompt_name: characterization, description: a way of measuring or examining a material or part}
  CONPRI: {prompt_name: concept or principle, description: a general idea of science or engineering}
  ENAT: {prompt_name: enabling technology, description: a technology that supports manufacturing}
  FEAT: {prompt_name: feature, description: an aspect of a part's shape or structure}
  MACEQ: {prompt_name: machine or equipment, description: "a device used in making things, or a piece of one"}
  MANP: {prompt_name: manufacturing process, description: "a way of making, shaping or treating a part"}
  MANS: {prompt_name: manufacturing standard, description: "a norm or file format, or a body that sets one"}
  MATE: {prompt_name: material, description: a substance that things are made from}
  PARA: {prompt_name: process parameter, description: a setting that controls a process}
  PRO: {prompt_name: property, description: a mechanical or physical quality of a material}

gum: &noun_phrases
  abstract: any phrase or pronoun for an idea, quality or other intangible thing
  animal: any phrase or pronoun for a creature that is not human
  event: any phrase or pronoun for something that happens
  object: any phrase or pronoun for a tangible thing
  organization: any phrase or pronoun for a company, institution or other body
  person: any phrase or pronoun for one or more humans
  place: any phrase or pronoun for a location
  plant: any phrase or pronoun for vegetation or a part of it
  substance: any phrase or pronoun for a material, liquid or gas
  time: any phrase or pronoun for a date, moment or period

gentle: *noun_phrases

ontonotes:
  CARDINAL: {prompt_name: number, description: a numeral that fits no other label}
  DATE: {prompt_name: date, description: a point or period of a day or longer}
  EVENT: the name of a war, storm, contest or other occasion
  FAC: the name of a building, road or other structure
  GPE: the name of a country, state or town
  LANGUAGE: the name of a language
  LAW: {prompt_name: law, description: the name of a legal document}
  LOC: the name of a place with no government of its own, such as a sea or region
  MONEY: an amount of currency, with its unit
  NORP: {prompt_name: nationality or affiliation, description: "a national, religious or political group"}
  ORDINAL: a word for a position in a sequence
  ORG: the name of a company, agency or other institution
  PERCENT: {prompt_name: percentage, description: "a share out of a hundred, with its sign"}
  PERSON: the name of a real or fictional person
  PRODUCT: the name of a vehicle, device or other made thing
  QUANTITY: a measurement, with its unit
  TIME: {prompt_name: time, description: a point or period shorter than a day}
  WORK_OF_ART: the title of a book, song, film or other work

i2b2:
  AGE: {prompt_name: age, description: how old a person is}
  BIOID: {prompt_name: biometric identifier, description: a code for a person's bodily traits}
  CITY: {prompt_name: city, description: the name of a town}
  COUNTRY: the name of a nation
  DATE: {prompt_name: date, description: "a day, month, season or year"}
  DEVICE: {prompt_name: device identifier, description: the serial number of a medical device}
  DOCTOR: the name of a member of the medical staff
  EMAIL: an address for electronic mail
  FAX: {prompt_name: fax number, description: the number of a fax line}
  HEALTHPLAN: {prompt_name: health plan number, description: the number of an insurance policy}
  HOSPITAL: the name of a place of medical care
  IDNUM: {prompt_name: identification number, description: an identifying code that fits no other label}
  LOCATION-OTHER: {prompt_name: other location, description: the name of a place that fits no other label}
  MEDICALRECORD: {prompt_name: medical record number, description: the number of a patient's file}
  ORGANIZATION: the name of a company or body that gives no medical care
  PATIENT: the name of a person under care, or of a relative
  PHONE: {prompt_name: phone number, description: the number of a telephone or pager}
  PROFESSION: the job of a person outside the medical staff
  STATE: the name of a state or province
  STREET: the house number and road of an address
  URL: the address of a web page
  USERNAME: the name of a computer account
  ZIP: {prompt_name: postal code, description: the code of a postal area}
