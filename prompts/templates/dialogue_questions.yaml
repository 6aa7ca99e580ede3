types: Which of the labels occur in the text?
mentions: List the entities with the label {label}.
order: I will ask for one label's entities at a time. List all the labels, in the best order for that.
analysis: First give the text's {name}.
phrases: First use the {name} to list the text's noun phrases.
hint: Work out the entities step by step from the {name}.
