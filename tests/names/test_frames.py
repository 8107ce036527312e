"""A name that is quoted, read aloud, supposed, acted or announced for another day names nobody."""

import pytest

from name_scenes import named

REST = "\nA: And what then?\nB: It takes years, I think."


@pytest.mark.parametrize(
    "words",
    [
        "Look, if I'm Tim Cook, I'm worried about China. I'm moving my factories tomorrow.",
        "look if i'm tim cook i'm worried about china",
        "Suppose for a moment that I'm Tim Cook. I would sell.",
        "Let's say I am Tim Cook, and I need chips.",
        "Say I'm Tim Cook. What do I do?",
        "Imagine, I'm Tim Cook, and the phone rings.",
        "If my name is Tim Cook, I get the meeting.",
        "If you're Tim Cook, what do you do? Well, Tim?",
        "I'm not Tim Cook, so I can't say.",
        "People think I'm Tim Cook.",
        "She writes: Hi, my name is Karen Walsh, and I have a question about my mortgage.",
        "Our next letter comes from Ohio. Hello. I love the show. My name is Karen Walsh, and I farm.",
        "I got an email last night. Hi there, I'm Karen Walsh, and I need advice.",
        "The note says, I am Karen Walsh, and this is my dog.",
        'The card was short. "My name is Karen Walsh. Call me."',
        "The book begins like this. My name is Karen Walsh, and I was born in a barn.",
        "The phone rings and a voice says, good morning sir, this is Karen Walsh from the bank.",
        "She walks up and she's like, hi, I'm Karen Walsh.",
        "He said hello. I'm Tim Cook, he said.",
        "Let's do a role play. Hello, I'm Karen Walsh, and I want a refund.",
        "I'll be the customer. Hi, my name is Karen Walsh, and my order is late.",
        "In this scene I play Karen Walsh. Hello, I'm Karen Walsh.",
        "Next week, I'm joined by Karen Walsh.",
        "Tomorrow our guest will be Karen Walsh. Karen is a historian.",
        "Karen Walsh joins us tomorrow.",
        "On Friday we'll talk with Karen Walsh, a historian.",
        "Last time, we were joined by Karen Walsh.",
        "Coming up tomorrow, Karen Walsh on the history of salt.",
        "Next week: Karen Walsh.",
        "Join us next week. Our guest will be Karen Walsh.",
        "My name is Karen Walsh, and I farm in Ohio, she writes.",
        "I'm Tim Cook. Just kidding.",
        "In the film, I'm Karen Walsh, a nurse.",
        "Karen Walsh couldn't make it today.",
        "Si yo fuera Tim Cook, estaría muy preocupado por China.",
        "Una oyente nos escribe: hola, me llamo Carmen Ruiz y tengo una duda sobre mi hipoteca.",
        "La semana que viene nos acompañará Carmen Ruiz, que es historiadora.",
        "Imaginons que je suis Tim Cook, et que je dois choisir une usine.",
        "Une auditrice nous écrit : bonjour, je m'appelle Claire Dubois et j'ai une question.",
        "Demain, nous recevrons Claire Dubois, qui est historienne.",
        "Stell dir vor, ich bin Tim Cook und muss mich jetzt entscheiden.",
        "Eine Hörerin schreibt: Hallo, mein Name ist Karin Vogel und ich habe eine Frage.",
        "Nächste Woche ist Karin Vogel bei uns zu Gast.",
        "Se eu sou o Tim Cook, eu fico muito preocupado com a China.",
        "Uma ouvinte escreveu: olá, meu nome é Carla Mendes e eu tenho uma dúvida.",
    ],
)
def test_names_nobody(words):
    assert named(f"A: {words}\nB: Hmm.\nA: Mm.\nB: Hm.", threshold=0.3) == {}


def test_a_reply_to_a_letter_does_not_name_its_reader():
    script = """
        A: A listener writes: Hi, my name is Karen Walsh. Should I refinance?
        B: Thanks, Karen. It depends on your rate.
        A: And at five percent?
        B: Then wait a year, Karen.
    """
    assert named(script, threshold=0.1) == {}


def test_a_role_that_another_speaker_sets_up():
    script = """
        A: Let's role-play. You be the customer.
        B: Hi, I'm Karen Walsh, and I want a refund.
        A: Hello, Karen. I'm sorry to hear that.
    """
    assert named(script, threshold=0.1) == {}


@pytest.mark.parametrize(
    "words",
    [
        "If you're just joining us, I'm Ada Lovelace.",
        "Like I said, I'm Ada Lovelace.",
        "As Tom said, I'm Ada Lovelace, and I run the lab.",
        "The report says prices rose again. I'm Ada Lovelace.",
        "I'm Ada Lovelace, and I'll see you next week.",
        "Join us again tomorrow. I'm Ada Lovelace.",
        "I'm Ada Lovelace, in for Tom Hardy.",
        "Send us an email any time. I'm Ada Lovelace.",
        "I'm Ada Lovelace. A listener writes: Hi, my name is Karen Walsh.",
    ],
)
def test_a_true_self_introduction_beside_a_frame_counts(words):
    assert named(f"A: {words}\nB: Good to know.{REST}") == {"A": "Ada Lovelace"}


@pytest.mark.parametrize(
    "words",
    [
        "Joining me now is Ada Lovelace, whose book comes out next week. Welcome.",
        "The vote is tomorrow, and Ada Lovelace joins us to explain. Welcome.",
        "Next week we have Tom Hardy, but today my guest is Ada Lovelace. Welcome.",
    ],
)
def test_a_guest_who_is_here_counts_though_another_day_is_mentioned(words):
    assert named(f"A: {words}\nB: Thanks for having me.{REST}") == {"B": "Ada Lovelace"}


def test_a_listener_who_speaks_their_own_message_is_named():
    script = "A: Here is a message from a listener.\nB: Hi, my name is Karen Walsh, and I farm.\nA: Thanks."
    assert named(script) == {"B": "Karen Walsh"}
