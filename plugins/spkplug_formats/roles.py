"""Words that stand in a speaker's label without being anyone's name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What programs call a voice that they cannot name.
PLACEHOLDERS = _words("""
    speaker speakers spk spkr sp unknown unk unidentified unnamed channel ch track cluster participant
    sprecher sprecherin locuteur intervenant orateur hablante orador falante locutor parlante oratore
    spreker talare mówca спикер говорящий 说话人 發言者 发言人 話者 화자
""")

ROLES = _words("""
    actor admin administrator advisor adviser agent all analyst anchor anchorman announcer anonymous answer
    assistant attendant attendee attorney audience aunt author baby bailiff barista barman bartender boss
    bot both boy boys brother bystander caller cameraman candidate captain cashier chair chairman chairperson
    chairwoman chef child children choir chorus class clerk client clinician clip coach cohost commentator
    commercial commissioner computer conductor contestant cop correspondent counsel counsellor counselor
    court crew crowd customer dad daughter dealer default defendant detective director dispatch dispatcher
    dj doctor doorman driver editor employee engineer ensemble everybody everyone examiner expert
    facilitator father female friend gentleman girl girls governor grandfather grandma grandmother grandpa
    group guard guest guide guy host hostess human husband inspector instructor interpreter interviewee
    interviewer intro investigator jingle jingles journalist judge juror kid kids lady laughter lawyer
    leader lecturer listener maid mailman male man manager mayor me mediator member men minister moderator
    mom mother multiple mum music narration narrator neighbor neighbour newscaster newsreader nobody noise
    none nonspeech null nurse officer official operator organiser organizer other others outro overlap
    owner panel panelist panellist paramedic parent passenger pastor patient people person pilot plaintiff
    player police policeman presenter president priest principal prisoner producer professor prosecutor
    question questioner radio reader receptionist recording referee rep reporter representative researcher
    respondent robot salesman secretary senator sergeant server sheriff sign signs silence singer singers
    sister soldier someone son song speech spokesman spokesperson spokeswoman sponsor staff stranger
    student subject system teacher team technician teenager television therapist together translator trainer
    tutor tv uncle unison user vendor victim video visitor voice voiceover voices vo volunteer waiter waitress
    wife witness woman women worker you
    animateur animatrice autre femme homme invité invitée narrateur présentateur présentatrice journaliste
    anrufer befragte befragter erzähler frau gast interviewerin moderatorin
    entrevistador entrevistadora entrevistado entrevistada hombre mujer invitado invitada narrador
    presentador presentadora apresentador convidado homem mulher conduttore ospite uomo
    ведущий ведущая гость диктор мужчина женщина 主持人 嘉宾 旁白 记者 男 女 司会 ナレーター 진행자
""")

# One of these makes the whole label a thing or a place, whoever owns it: "Ada's iPhone".
DEVICES = _words("""
    iphone ipad ipod macbook imac android galaxy samsung pixel huawei xiaomi redmi oneplus motorola thinkpad
    laptop desktop pc tablet phone telephone mobile mic microphone headset webcam polycom zoom room
    boardroom notetaker recorder
""")

# These say which one or where, and may join the words above: "Young Woman on TV", "Speaker Two".
QUALIFIERS = _words("""
    and at automated background call co deputy distant elderly executive fifth first five flight four fourth
    from in left little main mr mrs ms madam news of off old older on one over prime right screen second
    security six seven eight nine ten the third three two vice young younger
""")

# A sentence may open with these and a colon.
NOT_SPEAKERS = _words("""
    act action actually address agenda also and anyway attendees attention background because breaking but
    caution chapter conclusion date day duration edit email episode error example fact file finally first
    from fun fyi goal hello here hey hint honestly http https i idea important instead item language last
    later lesson like link listen location look meaning meanwhile news next no note notes notice now number
    oh ok okay one option p.s. page part participants phase please plus previously problem ps quote re
    reason remember reminder result rule said says scene season second section see so solution source
    spoiler step subtitles summary sync then third three time tip title to today tonight topic transcript
    translation two update url wait warning website well yeah yes
    monday tuesday wednesday thursday friday saturday sunday thank thanks hi bye
    as follows following he if it its let my our s she that there these they this was we what when which with
""")

# Lower-case words inside a label that is otherwise in capitals.
PARTICLES = _words(
    "al and bin da de del della den der di dos du el ibn in la le of on over ten ter the van von y"
)
